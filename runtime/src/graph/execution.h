// All that graphs use of the device, its queues and its allocator.
#pragma once

#include <xpurt/graph.h>

#include <functional>
#include <oneapi/dnnl/dnnl_sycl.hpp>

namespace xpurt::graph {

/// The caller holds a DeviceUse.
const dnnl::engine& engine();
dnnl::fpmath_mode math_mode();

/// Puts work on the stream that it is given.
using Submit = std::function<sycl::event(dnnl::stream&)>;

/// Logs `build` around `compile`.
void log_build(const char* name, const std::function<void()>& compile);

/// One operator in the log: `prepare` allocates, then `submit` runs on the current stream, and
/// its work is waited for.
void run_operator(const char* name, const std::vector<Port>& inputs,
                  const std::function<void()>& prepare, const Submit& submit);

}  // namespace xpurt::graph

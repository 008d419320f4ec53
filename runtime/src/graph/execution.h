// All that graphs use of the device, its queues and its allocator.
#pragma once

#include <xpurt/graph.h>

#include <functional>
#include <oneapi/dnnl/dnnl_sycl.hpp>

namespace xpurt::graph {

/// The caller holds a DeviceUse.
const dnnl::engine& engine();
dnnl::fpmath_mode math_mode();

/// Calls `compile`, and logs it as a `build` if it succeeds.
void log_build(const std::string& name, const std::function<void()>& compile);

/// Returns the buffers that the work writes.
using Allocate = std::function<std::vector<Buffer>()>;
using Submit = std::function<sycl::event(dnnl::stream&, const std::vector<sycl::event>& after)>;

/// One operator in the log. It allocates, submits to the current stream, and waits. On the CPU,
/// oneDNN Graph waits for its own work in any case.
void run_operator(const std::string& name, const std::vector<Port>& ports,
                  const std::vector<Buffer>& inputs, const Allocate& allocate,
                  const Submit& submit);

}  // namespace xpurt::graph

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

using Submit = std::function<sycl::event(dnnl::stream& stream, const std::vector<Buffer>& outputs,
                                         const std::vector<sycl::event>& after)>;

/// One operator in the log. It allocates outputs of the given sizes, runs `submit` on the current
/// stream, and waits. On the CPU, oneDNN Graph waits for its own work in any case.
std::vector<Buffer> run_operator(const std::string& name, const std::vector<Port>& ports,
                                 const std::vector<Buffer>& inputs,
                                 const std::vector<std::size_t>& output_sizes,
                                 const Submit& submit);

}  // namespace xpurt::graph

// Gives oneDNN Graph its scratch and constant memory from our allocator, where the log and the cap
// see it.
#pragma once

#include <oneapi/dnnl/dnnl_sycl.hpp>

namespace xpurt {

/// Execute its partitions inside Queue::launch: what they allocate there counts as
/// written by that launch. With no room, OutOfMemory is thrown through oneDNN, which would use a
/// null pointer. A block freed later is not reused before all work launched so far is done.
dnnl::engine make_engine_on_our_allocator(const sycl::device& device, const sycl::context& context);

}  // namespace xpurt

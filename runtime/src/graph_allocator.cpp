#include "graph_allocator.h"

#include <oneapi/dnnl/dnnl_graph_sycl.hpp>
#include <unordered_map>

#include "device.h"

namespace xpurt {
namespace {

std::mutex lent_mutex;
auto& lent = *new std::unordered_map<void*, Buffer>;  // never destroyed, like the device

void* lend(std::size_t bytes, std::size_t alignment, const void* /*device*/,
           const void* /*context*/) {
  alignment = std::max<std::size_t>(alignment, 1);
  std::size_t room = bytes + (alignment > kBlockAlignment ? alignment : 0);
  Buffer buffer = Device::get().allocator.allocate(room);
  if (buffer == nullptr) return nullptr;
  void* address = buffer->address;
  std::align(alignment, bytes, address, room);
  Queue::add_to_running_submit(buffer);
  const std::lock_guard lock(lent_mutex);
  lent.emplace(address, std::move(buffer));
  return address;
}

void take_back(void* address, const void* /*device*/, const void* /*context*/, void* /*event*/) {
  if (in_forked_child()) return;
  std::unique_lock lock(lent_mutex);
  const auto returned = lent.extract(address);
  lock.unlock();
  if (!returned) return;
  const Buffer& buffer = returned.mapped();
  if (buffer.use_count() > 1) return;  // scratch memory, which its launch still holds
  // Constants, which launches have read without saying so.
  buffer->reads.clear();
  for (Queue* queue : Device::get().streams.all()) buffer->reads.push_back(queue->last());
}

}  // namespace

dnnl::engine make_engine_on_our_allocator(const sycl::device& device,
                                          const sycl::context& context) {
  namespace interop = dnnl::graph::sycl_interop;
  // Never destroyed, since the engine may refer to it.
  const auto* allocator = new dnnl::graph::allocator(interop::make_allocator(lend, take_back));
  return interop::make_engine_with_allocator(device, context, *allocator);
}

}  // namespace xpurt

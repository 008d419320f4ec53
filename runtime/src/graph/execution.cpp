#include "execution.h"

#include <logcore/log.h>

#include "../device.h"
#include "../shape.h"

namespace xpurt::graph {
namespace {

void copy(const char* name, const Port& port, const std::function<void()>& prepare,
          const Queue::Submit& submit) {
  const auto body = [&](Operator& op) {
    prepare();
    Queue& queue = Device::get().queue;
    queue.wait_for(queue.launch(op, submit));
  };
  Operator::run(Library::sycl, name, {&port.shape}, body, Kind::blocking);
}

}  // namespace

const dnnl::engine& engine() { return Device::get().engine; }
dnnl::fpmath_mode math_mode() { return dnnl::fpmath_mode::strict; }

void log_build(const char* name, const std::function<void()>& compile) { (void)name; compile(); }

void run_operator(const char* name, const std::vector<Port>& inputs,
                  const std::function<void()>& prepare, const Submit& submit) {
  std::vector<const Shape*> shapes;
  for (const Port& port : inputs) shapes.push_back(&port.shape);
  const auto body = [&](Operator& op) {
    prepare();
    Device& device = Device::get();
    device.queue.wait_for(device.queue.launch(op, [&](sycl::queue&) { return submit(device.stream); }));
  };
  Operator::run(Library::dnnl, name, {shapes.data(), shapes.size()}, body, Kind::blocking);
}

Buffer::Buffer(std::size_t bytes) : size_(bytes) {
  const DeviceUse use;
  block_ = Device::get().allocator.allocate(bytes);
}

Buffer Buffer::from_host(const void* source, std::size_t bytes, const Port& port) {
  std::optional<Buffer> made;
  copy("to_device", port, [&] { made.emplace(bytes); },
       [&](sycl::queue& queue) { return queue.memcpy(made->data(), source, bytes); });
  return *made;
}

void Buffer::to_host(void* target, std::size_t bytes, const Port& port) const {
  copy("to_host", port, [&] { require(bytes <= size_, "the buffer is too small"); },
       [&](sycl::queue& queue) { return queue.memcpy(target, data(), bytes); });
}

Buffer Buffer::from(std::size_t offset) const {
  require(offset <= size_, "the offset is past the buffer's end");
  Buffer rest = *this;
  rest.offset_ += offset;
  rest.size_ -= offset;
  return rest;
}

}  // namespace xpurt::graph

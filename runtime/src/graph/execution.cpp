#include "execution.h"

#include <logcore/log.h>

#include <cstring>

#include "../device.h"
#include "../math_mode.h"
#include "../shape.h"
#include "magnitude.h"

namespace xpurt::graph {
namespace {

using logcore::field;

/// The log calls oneDNN's s8 what the PyTorch hook calls it.
Input as_input(const Port& port) {
  return {&port.shape, port.dtype == "s8" ? "i8" : port.dtype.c_str()};
}

void require_room(const Buffer& buffer, const Port& port) {
  require(buffer.size() >= port.bytes(), "a buffer is too small for its tensor");
}

std::vector<Usage*> usages(const std::vector<Buffer>& buffers) {
  std::vector<Usage*> found;
  found.reserve(buffers.size());
  for (const Buffer& buffer : buffers) found.push_back(buffer.block());
  return found;
}

/// The CPU device's memory is the host's: oneDNN itself reads it in host tasks.
bool host_can_read() {
  static const bool on_cpu = used_device().device.is_cpu();
  return on_cpu;
}

void copy(Operator& op, const Buffer& buffer, void* target, const void* source, std::size_t bytes) {
  if (bytes == 0) return;
  require(target != nullptr && source != nullptr, "the values are a null pointer");
  Queue& queue = Queue::current();
  if (!host_can_read()) {
    return queue.copy(op, *buffer.block(), target == buffer.data(), target, source, bytes);
  }
  // The driver would take ten times as long, most of it to wake its threads.
  queue.wait_for_all();  // an operator may have had the block before
  std::memcpy(target, source, bytes);
}

}  // namespace

const dnnl::engine& engine() { return Device::get().engine; }
dnnl::fpmath_mode math_mode() { return to_dnnl(get_fp32_math_mode()); }

void log_build(const std::string& name, const std::function<void()>& compile) {
  // No scope: that would log a refusal as an error, and the caller has a way round it.
  const auto start = std::chrono::steady_clock::now();
  compile();
  IPEX_INFO_LOG("RUNTIME", "dnnl", "build", field("op", name), field("device", kDeviceLabel),
                field("math_mode", name_of(get_fp32_math_mode())),
                field("dur_us", std::chrono::steady_clock::now() - start));
}

void run_operator(const std::string& name, const std::vector<Port>& ports,
                  const std::vector<Buffer>& inputs, const Allocate& allocate,
                  const Submit& submit) {
  std::vector<Input> described;
  std::transform(ports.begin(), ports.end(), std::back_inserter(described), as_input);
  const auto body = [&](Operator& op) {
    require(inputs.size() == ports.size(), "it needs one buffer for each input");
    for (std::size_t each = 0; each < ports.size(); ++each) require_room(inputs[each], ports[each]);
    const std::vector<Buffer> outputs = allocate();
    Queue& queue = Queue::current();
    queue.wait_for(queue.launch(op, usages(inputs), usages(outputs), [&](const Events& after) {
      return submit(queue.dnnl_stream(), after);
    }));
  };
  Operator::run(Library::dnnl, name.c_str(), described, body, Kind::blocking);
}

Buffer::Buffer(std::size_t bytes) : block_(used_device().allocator.allocate(bytes)), size_(bytes) {}

Buffer Buffer::from_host(const void* source, const Port& port) {
  const auto body = [&](Operator& op) {
    Buffer made(port.bytes());
    copy(op, made, made.data(), source, made.size());
    return made;
  };
  return Operator::run(Library::sycl, "to_device", {as_input(port)}, body, Kind::blocking);
}

void Buffer::to_host(void* target, const Port& port) const {
  const auto body = [&](Operator& op) {
    require_room(*this, port);
    copy(op, *this, target, data(), port.bytes());
  };
  Operator::run(Library::sycl, "to_host", {as_input(port)}, body, Kind::blocking);
}

bool Buffer::is_within(const Port& port, float limit) const {
  require_room(*this, port);
  if (host_can_read()) return all_within(data(), port, limit);
  std::vector<char> values(port.bytes());
  to_host(values.data(), port);
  return all_within(values.data(), port, limit);
}

Buffer Buffer::after(std::size_t offset) const {
  require(offset <= size_, "the offset is past the buffer's end");
  Buffer rest = *this;
  rest.offset_ += offset;
  rest.size_ -= offset;
  return rest;
}

void* Buffer::data() const noexcept {
  return block_ != nullptr ? static_cast<char*>(block_->address) + offset_ : nullptr;
}

}  // namespace xpurt::graph

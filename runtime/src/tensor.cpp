#include <xpurt/tensor.h>

#include <algorithm>

#include "device.h"
#include "shape.h"

namespace xpurt {
namespace {

std::size_t byte_count(std::int64_t elements) {
  return static_cast<std::size_t>(elements) * sizeof(float);
}

/// Waits, since one side is the caller's memory.
void copy(Operator& op, float* target, const float* source, std::int64_t elements) {
  if (elements == 0) return;
  require(target != nullptr && source != nullptr, "the values are a null pointer");
  Queue& queue = Device::get().queue;
  queue.wait_for(queue.launch(op, [&](sycl::queue& native) {
    return native.memcpy(target, source, byte_count(elements));
  }));
}

}  // namespace

Tensor::Tensor(Shape shape) : shape_(std::move(shape)), size_(count_elements(shape_)) {
  const DeviceUse use;
  data_ = std::static_pointer_cast<float>(Device::get().allocator.allocate(byte_count(size_)));
}

Tensor Tensor::from_host(const float* values, const Shape& shape) {
  const auto body = [&](Operator& op) {
    Tensor result(shape);
    copy(op, result.data(), values, result.size());
    return result;
  };
  return Operator::run(Library::sycl, "to_device", {&shape}, body, Kind::blocking);
}

void Tensor::to_host(float* values) const {
  const auto body = [&](Operator& op) { copy(op, values, data(), size_); };
  Operator::run(Library::sycl, "to_host", {&shape_}, body, Kind::blocking);
}

Tensor Tensor::reshape(const Shape& shape) const {
  return Operator::run(Library::sycl, "reshape", {&shape_}, [&](Operator&) {
    Tensor view = *this;
    view.shape_ = shape;
    const auto rest = std::find(view.shape_.begin(), view.shape_.end(), -1);
    if (rest != view.shape_.end()) {
      *rest = 1;
      const std::int64_t known = count_elements(view.shape_);
      require(known > 0, "-1 is ambiguous beside a dimension of 0");
      *rest = size_ / known;
    }
    require(count_elements(view.shape_) == size_, "the new shape has another number of elements");
    return view;
  });
}

}  // namespace xpurt

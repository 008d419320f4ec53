#include <xpurt/tensor.h>

#include <algorithm>

#include "device.h"
#include "shape.h"

namespace xpurt {
namespace {

template <class Element>
constexpr DType kDTypeOf = std::is_same_v<Element, float> ? DType::f32 : DType::f64;

/// Copies between `tensor` and the caller's memory, and so waits.
void copy(Operator& op, const Tensor& tensor, void* target, const void* source) {
  require(target != nullptr && source != nullptr, "the values are a null pointer");
  Block& block = *tensor.block();
  Queue::current().copy(op, block, target == block.address, target, source,
                        byte_count(tensor.size(), tensor.dtype()));
}

template <class Element>
Tensor copy_to_device(const Element* values, const Shape& shape) {
  const auto body = [&](Operator& op) {
    Tensor result(shape, kDTypeOf<Element>);
    if (result.size() > 0) copy(op, result, result.block()->address, values);
    return result;
  };
  return Operator::run(Library::sycl, "to_device", {Input(&shape, name_of(kDTypeOf<Element>))},
                       body, Kind::blocking);
}

template <class Element>
void copy_to_host(const Tensor& tensor, Element* values) {
  const auto body = [&](Operator& op) {
    if (tensor.dtype() != kDTypeOf<Element>) {
      throw DTypeError(std::string("the host's values are ") + name_of(kDTypeOf<Element>));
    }
    if (tensor.size() > 0) copy(op, tensor, values, tensor.block()->address);
  };
  Operator::run(Library::sycl, "to_host", {tensor}, body, Kind::blocking);
}

}  // namespace

const char* name_of(DType dtype) noexcept { return dtype == DType::f32 ? "f32" : "f64"; }

Tensor::Tensor(Shape shape, DType dtype)
    : shape_(std::move(shape)),
      dtype_(dtype),
      size_(count_elements(shape_)),
      block_(used_device().allocator.allocate(byte_count(size_, dtype))) {}

Tensor Tensor::from_host(const float* values, const Shape& shape) {
  return copy_to_device(values, shape);
}

Tensor Tensor::from_host(const double* values, const Shape& shape) {
  return copy_to_device(values, shape);
}

void Tensor::to_host(float* values) const { copy_to_host(*this, values); }
void Tensor::to_host(double* values) const { copy_to_host(*this, values); }

float* Tensor::data() const noexcept {
  if (block_ == nullptr) return nullptr;
  block_->exposed = true;
  return static_cast<float*>(block_->address);
}

Tensor Tensor::reshape(const Shape& shape) const {
  return Operator::run(Library::sycl, "reshape", {*this}, [&](Operator&) {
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

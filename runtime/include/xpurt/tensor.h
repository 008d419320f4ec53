// Arrays of floats or doubles on the device.
#pragma once

#include <xpurt/export.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace xpurt {

using Shape = std::vector<std::int64_t>;

enum class DType : std::uint8_t { f32, f64 };

/// A tensor's dtype is not one that the call takes.
class XPURT_API DTypeError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

struct Block;

/// Dense and row-major. Copies share their memory, and no operator changes its inputs.
class XPURT_API Tensor {
 public:
  /// The values are undefined.
  explicit Tensor(Shape shape, DType dtype = DType::f32);

  /// Copies as many values as `shape` holds, and waits for the copy.
  static Tensor from_host(const float* values, const Shape& shape);
  static Tensor from_host(const double* values, const Shape& shape);
  /// Waits for the work that makes the values, and copies `size()` of them. The dtype must match.
  void to_host(float* values) const;
  void to_host(double* values) const;

  /// The same memory under another shape. One dimension may be -1, for "the rest".
  Tensor reshape(const Shape& shape) const;

  const Shape& shape() const noexcept { return shape_; }
  DType dtype() const noexcept { return dtype_; }
  std::int64_t size() const noexcept { return size_; }
  /// A device address, or null if the tensor is empty. Cast it for f64.
  float* data() const noexcept;
  /// For the runtime's own use. Null if the tensor is empty.
  Block* block() const noexcept { return block_.get(); }

 private:
  Shape shape_;
  DType dtype_;
  std::int64_t size_;
  std::shared_ptr<Block> block_;
};

/// `f32` or `f64`.
XPURT_API const char* name_of(DType dtype) noexcept;

/// A tensor of this shape as the log names it: `f32[1,3,224,224]`.
XPURT_API std::string describe(const Shape& shape, const char* dtype = "f32");

}  // namespace xpurt

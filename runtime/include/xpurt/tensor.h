// Arrays of floats on the device.
#pragma once

#include <xpurt/export.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace xpurt {

using Shape = std::vector<std::int64_t>;

/// Dense and row-major. Copies share their memory, and no operator changes its inputs.
class XPURT_API Tensor {
 public:
  /// The values are undefined.
  explicit Tensor(Shape shape);

  /// Copies as many values as `shape` holds, after the work launched before it.
  static Tensor from_host(const float* values, const Shape& shape);
  /// Waits for the work launched so far, and copies `size()` values.
  void to_host(float* values) const;

  /// The same memory under another shape. One dimension may be -1, for "the rest".
  Tensor reshape(const Shape& shape) const;

  const Shape& shape() const noexcept { return shape_; }
  std::int64_t size() const noexcept { return size_; }
  /// A device address, or null if the tensor is empty.
  float* data() const noexcept { return data_.get(); }

 private:
  Shape shape_;
  std::int64_t size_;
  std::shared_ptr<float> data_;
};

/// A tensor of this shape as the log names it: `f32[1,3,224,224]`.
XPURT_API std::string describe(const Shape& shape);

}  // namespace xpurt

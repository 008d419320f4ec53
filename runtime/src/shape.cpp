#include "shape.h"

#include <oneapi/dnnl/dnnl_types.h>
#include <xpurt/logged/label.h>

#include <algorithm>

namespace xpurt {

std::int64_t count_elements(const Shape& shape) {
  // Far beyond any memory, and low enough that no byte count or stride overflows.
  constexpr std::int64_t kMaxElements = std::int64_t{1} << 56;
  static_assert(DNNL_MAX_NDIMS == 12);
  require(shape.size() <= DNNL_MAX_NDIMS, "a tensor has at most 12 dimensions");
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    require(extent >= 0, "a dimension cannot be negative");
    require(extent <= kMaxElements / count, "the tensor would have too many elements");
    empty = empty || extent == 0;
    count *= std::max<std::int64_t>(extent, 1);
  }
  return empty ? 0 : count;
}

std::size_t byte_count(std::int64_t elements, DType dtype) {
  return static_cast<std::size_t>(elements) *
         (dtype == DType::f32 ? sizeof(float) : sizeof(double));
}

Shape with_rank(Shape shape, std::size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Shape broadcast(const Shape& left, const Shape& right) {
  const std::size_t rank = std::max(left.size(), right.size());
  Shape result = with_rank(left, rank);
  const Shape other = with_rank(right, rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (result[axis] == 1) result[axis] = other[axis];
    require(other[axis] == 1 || other[axis] == result[axis], "the shapes do not broadcast");
  }
  return result;
}

Shape fold_around(const Shape& shape, std::size_t axis) {
  const auto middle = shape.begin() + static_cast<std::ptrdiff_t>(axis);
  return {count_elements(Shape(shape.begin(), middle)), *middle,
          count_elements(Shape(middle + 1, shape.end()))};
}

std::string describe(const Shape& shape, const char* dtype) {
  logged::InputNames names;
  names.add(shape, dtype);
  return std::string(names.text());
}

}  // namespace xpurt

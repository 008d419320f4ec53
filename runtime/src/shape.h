// Checks and arithmetic on shapes.
#pragma once

#include <xpurt/tensor.h>

#include <stdexcept>

namespace xpurt {

inline void require(bool condition, const char* complaint) {
  if (!condition) throw std::invalid_argument(complaint);
}

/// Throws unless a tensor can have this shape.
std::int64_t count_elements(const Shape& shape);

std::size_t byte_count(std::int64_t elements, DType dtype);

/// `shape` with ones in front.
Shape with_rank(Shape shape, std::size_t rank);

/// The shape that both stretch to under NumPy's rules. Throws if there is none.
Shape broadcast(const Shape& left, const Shape& right);

/// Three dimensions: all those before `axis`, `axis` itself, and all those after it.
Shape fold_around(const Shape& shape, std::size_t axis);

}  // namespace xpurt

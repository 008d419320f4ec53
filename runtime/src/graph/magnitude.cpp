#include "magnitude.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace xpurt::graph {
namespace {

/// Without their signs, floats are ordered as their bits are, and NaN comes after infinity.
template <class Bits>
[[gnu::always_inline]] inline Bits largest(const Bits* values, std::size_t count) {
  Bits found = 0;
  for (std::size_t each = 0; each < count; ++each) {
    found = std::max(found, static_cast<Bits>(values[each] & std::numeric_limits<Bits>::max()));
  }
  return found;
}

/// A bfloat16 is the upper half of a float.
[[gnu::target_clones("avx2", "default")]] std::int32_t largest_bits(const void* start,
                                                                    std::size_t bytes, bool bf16) {
  return bf16 ? largest(static_cast<const std::int16_t*>(start), bytes / 2) << 16
              : largest(static_cast<const std::int32_t*>(start), bytes / 4);
}

}  // namespace

bool all_within(const void* start, const Port& port, float limit) {
  if (port.dtype != "f32" && port.dtype != "bf16") return true;
  std::int32_t limit_bits = 0;
  std::memcpy(&limit_bits, &limit, sizeof limit);
  return largest_bits(start, port.bytes(), port.dtype == "bf16") <= limit_bits;
}

}  // namespace xpurt::graph

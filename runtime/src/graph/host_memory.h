// Quick looks at tensors on the host, for the binding. PyTorch's operators would be logged, and
// would wake threads that then compete with oneDNN's.
#pragma once

#include <xpurt/graph.h>

#include <array>
#include <cstring>
#include <limits>
#include <string_view>

namespace xpurt::graph {

/// A hash of the bytes: of all if they are few or `whole` is set, or else of evenly spaced pieces.
inline std::size_t fingerprint(const char* start, std::size_t bytes, bool whole) {
  constexpr std::size_t kPieces = 32;
  constexpr std::size_t kPieceSize = 16;
  constexpr std::size_t kFew = 4096;
  const std::hash<std::string_view> hash;
  if (whole || bytes <= kFew) return hash({start, bytes});
  std::array<char, kPieces * kPieceSize> pieces{};
  const std::size_t step = (bytes - kPieceSize) / (kPieces - 1);
  for (std::size_t piece = 0; piece < kPieces; ++piece) {
    std::memcpy(&pieces[piece * kPieceSize], start + (piece * step), kPieceSize);
  }
  return hash({pieces.data(), pieces.size()});
}

/// Without its sign, a NaN's bits are a larger number than infinity's.
template <class Bits>
bool any_above(const void* start, std::size_t bytes, Bits infinity) {
  const auto* values = static_cast<const Bits*>(start);
  Bits found = 0;
  for (std::size_t each = 0; each < bytes / sizeof(Bits); ++each) {
    found |= static_cast<Bits>((values[each] & std::numeric_limits<Bits>::max()) > infinity);
  }
  return found != 0;
}

inline bool holds_nan(const void* start, const Port& port) {
  constexpr std::int32_t kInfinity = 0x7f800000;
  constexpr std::int16_t kBfloatInfinity = 0x7f80;
  if (port.dtype == "f32") return any_above(start, port.bytes(), kInfinity);
  return port.dtype == "bf16" && any_above(start, port.bytes(), kBfloatInfinity);
}

}  // namespace xpurt::graph

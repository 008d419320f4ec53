// Quick looks at tensors on the host, for the binding. PyTorch's operators would be logged, and
// would wake threads that then compete with oneDNN's.
#pragma once

#include <xpurt/graph.h>

#include <array>
#include <cstring>
#include <future>
#include <limits>
#include <string_view>

namespace xpurt::graph {

/// The processor's CRC keeps up with memory, if several run side by side.
[[gnu::target("sse4.2")]] inline std::size_t checksum(const char* bytes, std::size_t size) {
  std::array<std::uint64_t, 8> lanes{};
  for (; size >= sizeof lanes; size -= sizeof lanes) {
    for (std::uint64_t& lane : lanes) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes, sizeof word);
      lane = __builtin_ia32_crc32di(lane, word);
      bytes += sizeof word;
    }
  }
  const std::array done = lanes;  // a copy, so that the loop's stay in registers
  const std::hash<std::string_view> hash;
  return hash({reinterpret_cast<const char*>(done.data()), sizeof done}) ^ hash({bytes, size});
}

/// A checksum of each range, worked out on another thread unless they are small.
class Checksums {
 public:
  using Ranges = std::vector<std::pair<std::uintptr_t, std::size_t>>;  // address and size

  explicit Checksums(Ranges ranges) {
    constexpr std::size_t kWorthAThread = 1 << 20;
    std::size_t total = 0;
    for (const auto& [address, size] : ranges) total += size;
    const auto when = total < kWorthAThread ? std::launch::deferred : std::launch::async;
    sums_ = std::async(when, [ranges = std::move(ranges)] {
      std::vector<std::size_t> sums;
      sums.reserve(ranges.size());
      for (const auto& [address, size] : ranges) {
        sums.push_back(checksum(reinterpret_cast<const char*>(address), size));
      }
      return sums;
    });
  }

  /// Call it once.
  std::vector<std::size_t> result() { return sums_.get(); }

 private:
  std::future<std::vector<std::size_t>> sums_;
};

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

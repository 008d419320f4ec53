// Checksums of tensors on the host. PyTorch's operators would be logged, and would wake threads
// that then compete with oneDNN's.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <future>
#include <numeric>
#include <string_view>
#include <vector>

namespace xpurt::python {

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
  /// Keep the memory until `result` has returned.
  Checksums(std::vector<std::uintptr_t> addresses, std::vector<std::size_t> sizes) {
    constexpr std::size_t kWorthAThread = 1 << 20;
    const std::size_t total = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
    const auto when = total < kWorthAThread ? std::launch::deferred : std::launch::async;
    sums_ = std::async(when, [addresses = std::move(addresses), sizes = std::move(sizes)] {
      std::vector<std::size_t> sums(addresses.size());
      for (std::size_t each = 0; each < sums.size(); ++each) {
        sums[each] = checksum(reinterpret_cast<const char*>(addresses[each]), sizes.at(each));
      }
      return sums;
    });
  }

  std::vector<std::size_t> result() const { return sums_.get(); }

 private:
  std::shared_future<std::vector<std::size_t>> sums_;
};

}  // namespace xpurt::python

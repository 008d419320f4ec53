// Checksums of tensors on the host. PyTorch's operators would be logged, and would wake threads
// that then compete with oneDNN's.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <future>
#include <memory>
#include <numeric>
#include <string_view>
#include <vector>

#include "background.h"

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
  using Sums = std::vector<std::size_t>;

  /// Keep the memory until `result` has returned, or this is destroyed.
  Checksums(std::vector<std::uintptr_t> addresses, std::vector<std::size_t> sizes) {
    constexpr std::size_t kWorthAThread = 1 << 20;
    const std::size_t total = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
    const auto task = std::make_shared<std::packaged_task<Sums()>>(
        [addresses = std::move(addresses), sizes = std::move(sizes)] {
          Sums sums(addresses.size());
          for (std::size_t each = 0; each < sums.size(); ++each) {
            sums[each] = checksum(reinterpret_cast<const char*>(addresses[each]), sizes.at(each));
          }
          return sums;
        });
    sums_ = task->get_future();
    if (total < kWorthAThread) {
      (*task)();
    } else {
      Background::get().add([task] { (*task)(); });
    }
  }
  Checksums(const Checksums&) = delete;
  Checksums& operator=(const Checksums&) = delete;
  ~Checksums() { sums_.wait(); }

  Sums result() const { return sums_.get(); }

 private:
  std::shared_future<Sums> sums_;
};

}  // namespace xpurt::python

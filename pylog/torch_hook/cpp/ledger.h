// MEMORY: the live blocks of each device, and the records of their coming and going.
#pragma once

#include <c10/util/flat_hash_map.h>
#include <logcore/gauge.h>
#include <logcore/write.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "device_name.h"
#include "thread.h"

namespace pylog::torch_hook {

/// For a few steps of work. Unlike a mutex's, its release does not wait for the stores before it.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

/// Thread-safe. Records are written outside the lock, since a write may wait.
class Ledger {
 public:
  /// Guards every ledger, and is held across a fork.
  static inline SpinLock mutex;

  /// An out-of-memory kill is about the host's memory, so the plain gauge names are the CPU's.
  explicit Ledger(c10::Device device)
      : device_(name_of(device)),
        live_gauge_(device.is_cpu() ? "live" : "device_live"),
        peak_gauge_(device.is_cpu() ? "peak" : "device_peak") {}

  void allocated(const void* address, std::size_t size) {
    const auto bytes = static_cast<std::int64_t>(size);
    std::unique_lock lock(mutex);
    // The address is known already if its last block was freed behind our back, with logging off.
    Block& block = blocks_[address];
    const std::int64_t live = live_ += bytes - block.bytes;
    block = {bytes, this_thread.outermost};
    const bool is_peak = live > peak_;
    if (is_peak) peak_ = live;
    recent_peak_ = std::max(recent_peak_, live);
    lock.unlock();
    if (is_peak) peak_gauge_.set(live);
    report("alloc", address, bytes, live);
  }

  /// Call it before the address can be given out again. A block from before logging is ignored.
  void freed(const void* address) {
    std::unique_lock lock(mutex);
    const auto found = blocks_.find(address);
    if (found == blocks_.end()) return;
    const std::int64_t bytes = found->second.bytes;
    const std::int64_t live = live_ -= bytes;
    blocks_.erase(found);
    lock.unlock();
    report("free", address, bytes, live);
  }

  void failed(std::size_t size) {
    std::array<Block, kBlocksNamed> largest{};
    std::unique_lock lock(mutex);
    for (const auto& [address, block] : blocks_) {
      Block& smallest = *std::ranges::min_element(largest, {}, &Block::bytes);
      if (block.bytes > smallest.bytes) smallest = block;
    }
    const std::int64_t live = live_;
    const std::int64_t peak = peak_;
    lock.unlock();

    std::ranges::sort(largest, std::greater{}, &Block::bytes);
    std::vector<std::string> named;
    for (const Block& block : largest) {
      if (block.bytes > 0) named.push_back(block.describe());
    }
    using logcore::field;
    logcore::write(
        channel(), logcore::Level::err,
        {"out of memory",
         {field("bytes", size), field("device", device_), field("live", live), field("peak", peak),
          field("op", this_thread.outermost.view()), field("largest", named)}});
  }

  /// The most that was live since the last call.
  std::int64_t take_recent_peak() {
    const std::scoped_lock lock(mutex);
    return std::exchange(recent_peak_, live_);
  }

  const std::string& device() const { return device_; }

 private:
  static constexpr std::size_t kBlocksNamed = 10;

  struct Block {
    std::int64_t bytes = 0;
    Name maker;

    std::string describe() const {
      const std::string_view name = maker.view().empty() ? "no operator" : maker.view();
      return std::to_string(bytes) + " bytes from " + std::string(name);
    }
  };

  static logcore::Channel channel() {
    static logcore::ChannelCache memory;
    return memory.get("MEMORY");
  }

  void report(logcore::Text what, const void* address, std::int64_t bytes, std::int64_t live) {
    live_gauge_.set(live);
    logcore::write_allocation(channel(), what, {bytes, address, device_, live});
  }

  const std::string device_;
  const logcore::Gauge live_gauge_;
  const logcore::Gauge peak_gauge_;
  ska::flat_hash_map<const void*, Block> blocks_;
  std::int64_t live_ = 0;
  std::int64_t peak_ = 0;
  std::int64_t recent_peak_ = 0;
};

}  // namespace pylog::torch_hook

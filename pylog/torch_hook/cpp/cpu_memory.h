#pragma once

#include <c10/core/CPUAllocator.h>

#include <atomic>

#include "ledger.h"
#include "thread.h"

namespace pylog::torch_hook {

/// Stands in front of the CPU's allocator. Storages remember it, so it is never destroyed.
class WatchedAllocator final : public c10::Allocator {
 public:
  static inline Ledger& ledger = *new Ledger(c10::kCPU);

  /// Leaves alone an allocator that the program has put in since the first call.
  static void watch(bool on) {
    static auto* const watched = new WatchedAllocator;
    watching_ = on;
    c10::Allocator* current = c10::GetCPUAllocator();
    // Only an allocator with a raw deleter promises that an address is enough to free a block.
    if (inner_free_ != nullptr && (current == inner_ || current == watched)) {
      c10::SetCPUAllocator(on ? watched : inner_);
    }
  }

  c10::DataPtr allocate(std::size_t size) override {
    if (!watching_.load(std::memory_order_relaxed) || this_thread.checking_values || size == 0) {
      return inner_->allocate(size);
    }
    c10::DataPtr block;
    try {
      block = inner_->allocate(size);
    } catch (const std::exception&) {
      quietly([&] { ledger.failed(size); });
      throw;
    }
    if (block.compare_exchange_deleter(inner_free_, release)) {
      quietly([&] { ledger.allocated(block.get(), size); });
    }
    return block;
  }

  c10::DeleterFnPtr raw_deleter() const override { return release; }

  void copy_data(void* to, const void* from, std::size_t size) const override {
    inner_->copy_data(to, from, size);
  }

 private:
  WatchedAllocator() {
    inner_ = c10::GetCPUAllocator();
    inner_free_ = inner_->raw_deleter();
  }

  static void release(void* address) {
    quietly([&] { ledger.freed(address); });
    inner_free_(address);
  }

  static inline std::atomic<bool> watching_{false};
  static inline c10::Allocator* inner_ = nullptr;
  static inline c10::DeleterFnPtr inner_free_ = nullptr;
};

}  // namespace pylog::torch_hook

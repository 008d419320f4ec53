#include "allocator.h"

#include <logcore/log.h>
#include <xpurt/memory.h>

namespace xpurt {
namespace {

using logcore::field;

/// Rounds up to one of eight sizes for each doubling, so that varying shapes share their blocks.
std::size_t block_size(std::size_t bytes) {
  constexpr std::size_t kSmallestStep = 512;
  constexpr std::size_t kMostSteps = 16;
  std::size_t step = kSmallestStep;
  while (step * kMostSteps < bytes) step *= 2;
  return (bytes + step - 1) / step * step;
}

}  // namespace

Allocator::Allocator(Queue& queue) : queue_(queue) { set_cap(std::nullopt); }

std::shared_ptr<void> Allocator::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  std::unique_lock lock(mutex_);
  void* block = take_block(block_size(bytes));
  if (block == nullptr) block = take_block_after_emptying_cache(bytes);
  live_ += bytes;
  IPEX_INFO_LOG("MEMORY", "", "alloc", field("bytes", bytes), field("ptr", block),
                field("device", kDeviceLabel), field("live", live()));
  lock.unlock();
  return {block, [this, bytes](void* freed) { free(freed, bytes); }};
}

void Allocator::free(void* block, std::size_t bytes) noexcept {
  if (in_forked_child()) return;
  const std::lock_guard lock(mutex_);
  cache_.emplace(block_size(bytes), block);
  live_ -= bytes;
  IPEX_INFO_LOG("MEMORY", "", "free", field("bytes", bytes), field("ptr", block),
                field("device", kDeviceLabel), field("live", live()));
}

void Allocator::empty_cache() {
  const std::lock_guard lock(mutex_);
  release_cached_blocks();
}

void Allocator::set_cap(std::optional<std::size_t> bytes) {
  const std::lock_guard lock(mutex_);
  const sycl::device device = queue_.native().get_device();
  cap_ = bytes.value_or(device.get_info<sycl::info::device::global_mem_size>());
  logcore::announce("memory", "memory_cap", {field("device", kDeviceLabel), field("cap", cap())});
}

void* Allocator::take_block(std::size_t size) {
  // Blocks cached before the cap was lowered must not get round it.
  if (reserved_ > cap_) return nullptr;
  if (const auto cached = cache_.extract(size)) return cached.mapped();
  if (size > cap_ - reserved_) return nullptr;
  void* block = sycl::malloc_device(size, queue_.native());
  if (block == nullptr) return nullptr;
  reserved_ += size;
  IPEX_DEBUG_LOG("MEMORY", "cache", "reserve", field("bytes", size), field("ptr", block),
                 field("device", kDeviceLabel), field("reserved", reserved()));
  return block;
}

void* Allocator::take_block_after_emptying_cache(std::size_t bytes) {
  const auto report = [&](logcore::Level level, const char* message) {
    logcore::write(logcore::channel("MEMORY"), level,
                   {message,
                    {field("bytes", bytes), field("device", kDeviceLabel), field("live", live()),
                     field("reserved", reserved()), field("cap", cap())}});
  };
  report(logcore::Level::warn, "retry");
  release_cached_blocks();
  if (void* block = take_block(block_size(bytes))) return block;
  report(logcore::Level::err, "out_of_memory");
  throw OutOfMemory(fmt::format(
      "out of memory on {}: {} bytes need a block of {}, with {} reserved and a cap of {}",
      kDeviceLabel, bytes, block_size(bytes), reserved(), cap()));
}

void Allocator::release_cached_blocks() {
  // Work in flight may still use a cached block.
  if (!cache_.empty()) queue_.wait_for_all();
  const std::size_t before = reserved_;
  while (!cache_.empty()) {
    const auto cached = cache_.extract(cache_.begin());
    sycl::free(cached.mapped(), queue_.native());
    reserved_ -= cached.key();
  }
  IPEX_INFO_LOG("MEMORY", "cache", "empty_cache", field("bytes", before - reserved()),
                field("device", kDeviceLabel), field("live", live()),
                field("reserved", reserved()));
}

}  // namespace xpurt

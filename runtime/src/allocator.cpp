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

Allocator::Allocator(sycl::device device, sycl::context context, Streams& streams)
    : device_(std::move(device)), context_(std::move(context)), streams_(streams) {
  set_cap(std::nullopt);
}

Buffer Allocator::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const Queue& queue = Queue::current();
  const char* stream = queue.label().c_str();
  std::unique_lock lock(mutex_);
  std::unique_ptr<Block> block = take_block(block_size(bytes), queue);
  if (block == nullptr) block = take_block_after_emptying_cache(bytes, queue);
  live_ += bytes;
  IPEX_INFO_LOG("MEMORY", "", "alloc", field("bytes", bytes), field("ptr", block->address),
                field("device", kDeviceLabel), field("stream", stream), field("live", live()));
  lock.unlock();
  return {block.release(), [this, bytes, stream](Block* freed) { free(freed, bytes, stream); }};
}

void Allocator::free(Block* block, std::size_t bytes, const char* stream) noexcept {
  if (in_forked_child()) return;
  const std::lock_guard lock(mutex_);
  if (block->copied) copies_.erase(block);
  block->copied.store(false, std::memory_order_relaxed);
  block->exposed.store(false, std::memory_order_relaxed);
  cache_[block_size(bytes)].emplace_back(block);
  live_ -= bytes;
  IPEX_INFO_LOG("MEMORY", "", "free", field("bytes", bytes), field("ptr", block->address),
                field("device", kDeviceLabel), field("stream", stream), field("live", live()));
}

void Allocator::keep_copy(Block& source, CopyKey key, Buffer copy) {
  const std::lock_guard lock(mutex_);
  if (source.exposed || find_copy(source, key.first, key.second) != nullptr) return;
  source.copied = true;
  copies_.emplace(&source, std::pair(std::move(key), std::move(copy)));
}

Buffer Allocator::find_copy(const Block& source, const dnnl::memory::desc& from,
                            const dnnl::memory::desc& to) {
  if (source.exposed) return nullptr;
  const std::lock_guard lock(mutex_);
  for (auto [each, end] = copies_.equal_range(&source); each != end; ++each) {
    const auto& [key, copy] = each->second;
    if (key.first == from && key.second == to) return copy;
  }
  return nullptr;
}

void Allocator::empty_cache() {
  const std::lock_guard lock(mutex_);
  release_cached_blocks();
}

void Allocator::set_cap(std::optional<std::size_t> bytes) {
  const std::lock_guard lock(mutex_);
  cap_ = bytes.value_or(device_.get_info<sycl::info::device::global_mem_size>());
  logcore::announce("memory", "memory_cap", {field("device", kDeviceLabel), field("cap", cap())});
}

// A block that another stream still uses would hold this one up, so it is left for later.
std::unique_ptr<Block> Allocator::take_cached_block(std::size_t size, const Queue& queue) {
  const auto sized = cache_.find(size);
  if (sized == cache_.end()) return nullptr;
  auto& blocks = sized->second;
  const auto ready = std::find_if(blocks.rbegin(), blocks.rend(),
                                  [&](const auto& block) { return queue.follows(*block); });
  if (ready == blocks.rend()) return nullptr;
  std::unique_ptr<Block> block = std::move(*ready);
  blocks.erase(std::next(ready).base());
  return block;
}

std::unique_ptr<Block> Allocator::take_block(std::size_t size, const Queue& queue) {
  // Blocks cached before the cap was lowered must not get round it.
  if (reserved_ > cap_) return nullptr;
  if (auto cached = take_cached_block(size, queue)) return cached;
  for (Queue* each : streams_.all()) each->retire_finished();
  if (auto cached = take_cached_block(size, queue)) return cached;
  if (size > cap_ - reserved_) return nullptr;
  auto block = std::make_unique<Block>();
  block->address = sycl::malloc_device(size, device_, context_);
  if (block->address == nullptr) return nullptr;
  reserved_ += size;
  IPEX_DEBUG_LOG("MEMORY", "cache", "reserve", field("bytes", size), field("ptr", block->address),
                 field("device", kDeviceLabel), field("reserved", reserved()));
  return block;
}

std::unique_ptr<Block> Allocator::take_block_after_emptying_cache(std::size_t bytes,
                                                                  const Queue& queue) {
  const auto report = [&](logcore::Level level, const char* message) {
    logcore::write(logcore::channel("MEMORY"), level,
                   {message,
                    {field("bytes", bytes), field("device", kDeviceLabel), field("live", live()),
                     field("reserved", reserved()), field("cap", cap())}});
  };
  report(logcore::Level::warn, "retry");
  release_cached_blocks();
  if (auto block = take_block(block_size(bytes), queue)) return block;
  report(logcore::Level::err, "out_of_memory");
  throw OutOfMemory(fmt::format(
      "out of memory on {}: {} bytes need a block of {}, with {} reserved and a cap of {}",
      kDeviceLabel, bytes, block_size(bytes), reserved(), cap()));
}

void Allocator::release_cached_blocks() {
  copies_.clear();
  // Work in flight may still use a cached block.
  if (!cache_.empty()) streams_.wait_for_all();
  const std::size_t before = reserved_;
  for (const auto& [size, blocks] : std::exchange(cache_, {})) {
    for (const auto& block : blocks) sycl::free(block->address, context_);
    reserved_ -= size * blocks.size();
  }
  IPEX_INFO_LOG("MEMORY", "cache", "empty_cache", field("bytes", before - reserved()),
                field("device", kDeviceLabel), field("live", live()),
                field("reserved", reserved()));
}

}  // namespace xpurt

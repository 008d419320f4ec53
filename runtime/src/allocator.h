// A caching allocator of USM device memory.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "queue.h"

namespace xpurt {

/// Thread-safe. A freed block may be handed out again at once: the queue is in order, so the new
/// owner's work runs after the old one's.
class Allocator {
 public:
  explicit Allocator(Queue& queue);

  /// Null for no bytes. If there is no room it empties the cache and tries once more, then
  /// throws OutOfMemory.
  std::shared_ptr<void> allocate(std::size_t bytes);
  void empty_cache();
  void set_cap(std::optional<std::size_t> bytes);

  std::size_t live() const noexcept { return live_; }
  std::size_t reserved() const noexcept { return reserved_; }
  std::size_t cap() const noexcept { return cap_; }

 private:
  void free(void* block, std::size_t bytes) noexcept;

  // These need the lock.
  void* take_block(std::size_t size);
  void* take_block_after_emptying_cache(std::size_t bytes);
  void release_cached_blocks();

  Queue& queue_;
  std::mutex mutex_;  // also held while logging, so that `live` adds up from record to record
  std::multimap<std::size_t, void*> cache_;
  std::atomic<std::size_t> live_{0};
  std::atomic<std::size_t> reserved_{0};
  std::atomic<std::size_t> cap_{0};
};

}  // namespace xpurt

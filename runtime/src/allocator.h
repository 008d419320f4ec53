// A caching allocator of USM device memory.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "streams.h"

namespace xpurt {

/// OpenCL aligns each allocation for its largest type.
inline constexpr std::size_t kBlockAlignment = 128;

/// Untyped device memory. Name it among a launch's reads or writes.
struct Block : Usage {
  void* address = nullptr;
  /// Its address has been given to a caller, whose writes we would not see.
  std::atomic<bool> exposed{false};
  /// Whether the allocator may hold copies of it.
  std::atomic<bool> copied{false};
  /// oneDNN's views of it, by the layout's number, kept because they are slow to make. Only a
  /// Submit may use them.
  std::vector<std::pair<std::uint64_t, dnnl::memory>> views;
};

/// Dropping the last one frees the block, which is safe while launches that named it still run.
using Buffer = std::shared_ptr<Block>;

/// Thread-safe. The caller holds a DeviceUse, except to drop a Buffer.
class Allocator {
 public:
  Allocator(sycl::device device, sycl::context context, Streams& streams);

  /// Null for no bytes. Work submitted to the current stream may use the block at once. If there
  /// is no room it empties the cache and tries once more, then throws OutOfMemory.
  Buffer allocate(std::size_t bytes);
  void empty_cache();
  void set_cap(std::optional<std::size_t> bytes);

  /// Keeps `source`'s values in another layout, until it is freed or the cache is emptied. `key`
  /// tells one layout from another.
  using CopyKey = std::pair<dnnl::memory::desc, dnnl::memory::desc>;
  void keep_copy(Block& source, CopyKey key, Buffer copy);
  /// Null if there is none.
  Buffer find_copy(const Block& source, const dnnl::memory::desc& from,
                   const dnnl::memory::desc& to);

  std::size_t live() const noexcept { return live_; }
  std::size_t reserved() const noexcept { return reserved_; }
  std::size_t cap() const noexcept { return cap_; }

 private:
  void free(Block* block, std::size_t bytes, const char* stream) noexcept;

  // These need the lock.
  std::unique_ptr<Block> take_block(std::size_t size, const Queue& queue);
  std::unique_ptr<Block> take_cached_block(std::size_t size, const Queue& queue);
  std::unique_ptr<Block> take_block_after_emptying_cache(std::size_t bytes, const Queue& queue);
  void release_cached_blocks();

  sycl::device device_;
  sycl::context context_;
  Streams& streams_;
  // Also held while logging, so that `live` adds up from record to record. Recursive, because
  // freeing a block frees its copies.
  std::recursive_mutex mutex_;
  std::map<std::size_t, std::vector<std::unique_ptr<Block>>> cache_;  // by size, the newest last
  std::multimap<const Block*, std::pair<CopyKey, Buffer>> copies_;
  std::atomic<std::size_t> live_{0};
  std::atomic<std::size_t> reserved_{0};
  std::atomic<std::size_t> cap_{0};
};

}  // namespace xpurt

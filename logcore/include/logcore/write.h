// Writing records. Everything here is thread-safe, and nothing throws.
#pragma once

#include <logcore/channel.h>
#include <logcore/content.h>

namespace logcore {

/// Writes one record if the channel takes `level`. Once this returns, the record outlives the
/// process.
LOGCORE_API void write(const Channel& channel, Level level, const Content& content) noexcept;

struct Allocation {
  std::int64_t bytes;
  const void* address;
  Text device;
  std::int64_t live;  // bytes in use afterwards
};

/// Writes an allocator's record at INFO, with the fields that `pylog stats` reads. `what` is
/// `alloc` or `free`.
LOGCORE_API void write_allocation(const Channel& channel, Text what,
                                  const Allocation& allocation) noexcept;

/// Writes a start-up record: RUNTIME, at INFO, and repeated at the top of each new file. Call it
/// even while logging is off: the record then appears when RUNTIME is switched on. It replaces an
/// earlier one with the same `sub` and `message`.
LOGCORE_API void announce(Text sub, Text message, Span<Field> fields = {}) noexcept;

/// Returns once everything logged so far is in the file. It does not fsync.
LOGCORE_API void flush() noexcept;

/// Counts for this process.
struct Stats {
  std::uint64_t written;  // records accepted
  std::uint64_t waited;   // of those, the ones that found the journal full or stuck
  std::uint64_t dropped;  // records lost
  std::uint64_t unnoted;  // scopes and processes for which the in-flight table had no room
};
LOGCORE_API Stats stats() noexcept;

/// Whether a write is a system call, and may block. For bindings that hold a global lock.
LOGCORE_API bool writes_may_block() noexcept;

/// `provider` gives fields to add to each record of the calling thread, or null. It must not log
/// or wait.
LOGCORE_API void set_context_provider(const BoundFields* (*provider)() noexcept) noexcept;

}  // namespace logcore

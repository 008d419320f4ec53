// An open journal: its file, and its header and ring in memory.
#pragma once

#include <cstring>

#include "journal/board.h"
#include "os/mapping.h"

namespace logcore {

/// Tells the program that this process runs now from any that it ran before.
Nanos this_image();

class Journal {
 public:
  using Access = Mapping::Access;
  static constexpr std::size_t kStretch = kRingSize / 4;
  enum class Contents : std::uint8_t { unfinished, readable, unreadable };

  /// `unfinished` means that its maker died before anything could be logged.
  static Contents contents_of(const Descriptor& file);

  /// A header in private memory and no ring, for when there can be no file.
  Journal();
  /// Maps a readable journal. These throw std::system_error.
  Journal(Descriptor file, std::string path, Access access = Access::shared);
  /// Makes an empty file a journal.
  static Journal create(Descriptor file, std::string path);
  /// For console output: it has boards, and lives only as long as its users.
  static Journal in_memory();

  bool has_file() const { return !path_.empty(); }
  bool is_in_memory() const;
  const Descriptor& file() const { return file_; }
  const std::string& path() const { return path_; }
  /// The name under which /proc shows it.
  std::string mapped_name() const;
  /// Another open file, with locks of its own. Empty if the journal is no longer at its path.
  Descriptor reopen() const;

  Header& header() const { return memory_.as<Header>(); }
  void initialise_mutexes() const;

  /// Call with the ring's mutex held. False if there is no room.
  bool append(std::string_view line) const {
    const std::uint64_t head = header().head.load(std::memory_order_relaxed);
    if (head + line.size() - header().tail.load(std::memory_order_acquire) > kRingSize)
      return false;
    std::memcpy(ring_at(head), line.data(), line.size());
    header().head.store(head + line.size(), std::memory_order_release);
    // The writer's core has had these cache lines since, and unlocking would wait for each one.
    constexpr std::size_t kCacheLine = 64;
    constexpr std::size_t kAhead = 1024;
    for (std::size_t at = 0; at < std::min(line.size(), kAhead); at += kCacheLine) {
      prefetch_to_write(ring_at(head) + kAhead + at);
    }
    return true;
  }
  /// Takes a stretch's page faults at once, so that they do not slow one call in forty.
  void prepare(std::size_t stretch) const {
    memory_.prepare_to_write(kHeaderSize + (stretch * kStretch), kStretch);
  }
  /// The committed lines from `position` on.
  std::string_view lines_from(std::uint64_t position) const {
    return {ring_at(position), std::min<std::uint64_t>(header().head - position, kRingSize)};
  }
  bool drained() const { return header().tail == header().head; }

  /// Makes room in the file for a board. False if there is none.
  bool allocate_board(int slot) const;
  /// Empty if the file is too short to have it.
  Mapping map_board(int slot) const;
  std::string startup_lines(int slot) const;

  /// Marks the slots of programs that this process ran before an exec, or of an earlier process
  /// with its pid. They would seem alive now that the journal is mapped again.
  void disown_earlier_images() const;

  /// Removes the journal if nothing in it is still needed. Call with kProducersLock held
  /// exclusively.
  void retire_if_done() const;

 private:
  static void prefetch_to_write(const char* address) {
#ifdef __x86_64__
    asm volatile("prefetchw %0" : : "m"(*address));  // the builtin needs -mprfchw to give this
#else
    __builtin_prefetch(address, 1);
#endif
  }
  char* ring_at(std::uint64_t position) const {
    return memory_.data() + kHeaderSize + (position % kRingSize);
  }

  Descriptor file_;
  std::string path_;
  Access access_ = Access::shared;
  Mapping memory_;
};

}  // namespace logcore

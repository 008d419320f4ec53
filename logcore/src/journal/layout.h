// The journal's header and ring, as they lie in the file. See docs/journal.md.
//
// Any process may die between any two stores, so each change becomes true with one last atomic
// store. Changing this file or board.h means a new kJournalVersion.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "os/descriptor.h"
#include "os/waiting.h"

namespace logcore {

constexpr std::array<char, 8> kJournalMagic{'I', 'P', 'E', 'X', 'J', 'R', 'N', 'L'};
constexpr std::uint32_t kJournalVersion = 1;
constexpr std::size_t kLargestPage = std::size_t{64} << 10;
constexpr std::size_t kHeaderSize = kLargestPage;
constexpr std::size_t kRingSize = std::size_t{4} << 20;
constexpr int kSlotCount = 1024;
constexpr int kNoSlot = -1;

constexpr ByteLock kProducersLock{0};  // shared by every producer
constexpr ByteLock kWriterLock{1};
constexpr ByteLock kWholeJournalLock{0, 2};  // can be taken only if it is an orphan
constexpr ByteLock slot_lock(int slot) { return {2 + slot}; }

/// One process's place in the journal.
struct Slot {
  enum class Phase : std::uint8_t { free, claimed, live, dead };

  /// The phase, under a count of the slot's owners, so that an old owner is not taken for a new.
  struct alignas(8) State {
    std::uint32_t owner;
    Phase phase;
    std::array<std::uint8_t, 3> unused{};

    bool operator==(const State&) const = default;
  };

  std::atomic<State> state;
  std::atomic<std::int32_t> pid;
  std::uint32_t reported;    // lines of its death report that are in the log
  std::atomic<Nanos> image;  // tells the programs that one pid has run apart
  Instant died;
};

/// Credits a line of a death report to its slot once the line is in the log.
struct Receipt {
  std::int32_t slot = kNoSlot;
  std::uint32_t reported = 0;
};

/// The write in progress, so that whoever follows a killed drainer can see how far it got.
struct Intent {
  enum class Source : std::uint8_t { none, ring, direct };

  std::atomic<Source> source;
  Receipt receipt;
  std::uint64_t ring_position;
  FileId file;
  std::uint64_t offset;
  std::uint64_t size;
};

/// A size setting of the log.
struct Limit {
  std::int64_t value;
  std::int64_t inverse;  // ~value: a damaged limit must not rotate old files away
  Nanos given_at;        // 0 for a default
  std::int64_t given_by;

  std::int64_t value_or(std::int64_t fallback) const {
    return given_at != 0 && inverse == ~value ? value : fallback;
  }
};

enum class Trouble : std::uint8_t { write, turn_over, lock, sizes, writer, count };

struct Header {
  std::array<char, 8> magic;
  std::atomic<std::uint32_t> version;  // stored last
  std::atomic<std::uint32_t> retired;  // the file has been removed
  std::atomic<std::int32_t> slots_used;

  // Producers write this cache line for every record, and only read the next.
  alignas(64) SharedMutex ring_mutex;
  std::atomic<std::uint64_t> head;              // bytes ever committed
  alignas(64) std::atomic<std::uint64_t> tail;  // bytes ever drained
  std::atomic<std::uint32_t> writer_asleep;
  Doorbell doorbell;

  alignas(64) SharedMutex drain_mutex;  // guards the plain members below, and the boards' settings
  std::atomic<std::int32_t> drainer;    // thread id
  std::atomic<std::uint32_t> turns;
  Intent intent;
  FileId known_file;  // ended with a whole line at `known_size`
  std::uint64_t known_size;
  std::uint64_t next_piece;  // 0 until the folder has been looked at
  Limit rotate_size;
  Limit split_size;
  Limit rotate_count;
  std::atomic<Nanos> retry_writing_at;
  Nanos retry_turn_over_at;
  std::atomic<Nanos> last_seen_wall;  // the time of death, if all die together
  std::atomic<Nanos> last_seen_monotonic;
  std::array<std::atomic<std::int32_t>, static_cast<std::size_t>(Trouble::count)> trouble_errors;
  std::atomic<std::uint32_t> troubles_told;  // a bit for each

  alignas(512) std::array<Slot, kSlotCount> slots;

  Slot& slot(int index) { return slots[static_cast<std::size_t>(index)]; }
  int slot_count() const { return std::min(slots_used.load(), kSlotCount); }
  void note(Trouble trouble, int error) {
    trouble_errors[static_cast<std::size_t>(trouble)] = error;
  }
  void seen_alive(const Instant& now) {
    last_seen_wall.store(now.wall, std::memory_order_relaxed);
    last_seen_monotonic.store(now.monotonic, std::memory_order_relaxed);
  }
  Instant last_seen() const { return {last_seen_wall, last_seen_monotonic}; }
};

static_assert(sizeof(Header) <= kHeaderSize && sizeof(Slot) == 40);
static_assert(offsetof(Header, head) == 112 && offsetof(Header, tail) == 128 &&
              offsetof(Header, slots) == 512);

}  // namespace logcore

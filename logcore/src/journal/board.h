// A process's board, as it lies in the journal: how it writes its lines, and what it is running.
// Only its owner writes to it.
#pragma once

#include "journal/layout.h"
#include "settings/values.h"

namespace logcore {

template <std::size_t Capacity>
struct StoredText {
  std::atomic<std::uint32_t> size;
  std::array<char, Capacity> bytes;

  std::string_view view() const { return {bytes.data(), std::min<std::size_t>(size, Capacity)}; }
  void assign(std::string_view text) {
    size = 0;
    size = static_cast<std::uint32_t>(text.copy(bytes.data(), Capacity));
  }
};

using StartupLines = StoredText<(std::size_t{16} << 10)>;

/// A running scope; its label follows, padded to 8 bytes.
struct Frame {
  Nanos start;
  std::uint16_t previous;  // offset of the frame below
  std::uint16_t label_size;
  std::uint16_t depth;
  std::uint16_t ended;  // before a scope above it did

  std::size_t size() const { return sizeof(Frame) + ((label_size + 7U) & ~7U); }
};

/// One thread's running scopes, outermost first. With none, the last one's frame is still there.
struct Lane {
  std::atomic<std::int32_t> thread;  // 0 if free
  std::atomic<std::uint32_t> used;
  std::atomic<Nanos> progress;  // when a scope last began or ended
  std::array<char, 4080> frames;
};

/// An open event or one of its steps; its label and its message follow.
struct Part {
  Instant time;
  std::int32_t thread;
  std::uint32_t label_size;
  std::uint64_t message_size;
};

struct EventEntry {
  static constexpr Nanos kDefaultStallTime = -1;

  std::atomic<std::uint64_t> serial;  // rises with each event; 0 if free
  std::atomic<Nanos> progress;
  Nanos stall_time;
  std::uint32_t first_block;
  std::atomic<std::uint32_t> size;  // of its parts: the event, then its steps
};

struct EventTable {
  static constexpr std::uint32_t kEntries = 1024;
  static constexpr std::uint32_t kBlockSize = 128;
  static constexpr std::uint32_t kBlocks = 8192;

  std::atomic<std::uint32_t> entries_used;
  std::array<EventEntry, kEntries> entries;
  std::array<std::uint16_t, kBlocks> next_block;
  alignas(64) std::array<std::array<char, kBlockSize>, kBlocks> blocks;
};

struct GaugeEntry {
  StoredText<32> name;
  std::atomic<std::uint32_t> is_set;
  std::atomic<std::int64_t> value;

  void set(std::int64_t number) {
    value.store(number, std::memory_order_relaxed);
    is_set.store(1, std::memory_order_release);
  }
};
using Gauges = std::array<GaugeEntry, 16>;

struct Board {
  StartupLines startup;
  std::int32_t rank;
  Level level;
  Style style;
  std::atomic<std::int32_t> utc_offset;
  std::atomic<Nanos> stall_time;
  StoredText<kLongestSetting> filter;
  StoredText<kLongestSetting> pattern;
  Gauges gauges;
  std::atomic<std::uint32_t> lanes_used;
  alignas(4096) std::array<Lane, 256> lanes;
  EventTable events;
};

constexpr std::size_t kBoardSize = (sizeof(Board) + kLargestPage - 1) / kLargestPage * kLargestPage;

constexpr std::uint64_t board_offset(int slot) {
  return kHeaderSize + kRingSize + (static_cast<std::uint64_t>(slot) * kBoardSize);
}

static_assert(sizeof(Lane) == 4096 && kBoardSize == 34 * kLargestPage);

}  // namespace logcore

// A process's open events. They lie in its board and nowhere else, so held steps survive a kill.
#pragma once

#include <mutex>

#include "inflight/label.h"
#include "journal/board.h"

namespace logcore {

/// Appends one part. `append_label` and `append_message` write those into `out`.
template <class AppendLabel, class AppendMessage>
[[gnu::always_inline]] inline void append_part(Buffer& out, const Instant& time, int thread,
                                               AppendLabel append_label,
                                               AppendMessage append_message) {
  const std::size_t start = out.size();
  out.advance_to(out.room(sizeof(Part)) + sizeof(Part));
  append_label();
  const std::size_t label_end = out.size();
  append_message();
  store_members(out.data() + start, time.wall, time.monotonic, std::int32_t{thread},
                static_cast<std::uint32_t>(label_end - start - sizeof(Part)),
                std::uint64_t{out.size() - label_end});
}

struct PartView {
  Instant time;
  int thread;
  std::string_view label;
  std::string_view message;
};

/// Whether `parts`, which may be damaged or changing, start with a whole one.
[[gnu::always_inline]] inline bool has_part(std::string_view parts) {
  Part part{};
  if (parts.size() < sizeof part) return false;
  std::memcpy(&part, parts.data(), sizeof part);
  const std::size_t rest = parts.size() - sizeof part;
  return part.label_size <= rest && part.message_size <= rest - part.label_size;
}

/// Takes that one off. Returning an optional instead would copy it through memory, and stall.
[[gnu::always_inline]] inline PartView take_part(std::string_view& parts) {
  Part part{};
  std::memcpy(&part, parts.data(), sizeof part);
  const char* label = parts.data() + sizeof part;
  parts.remove_prefix(sizeof part + part.label_size + part.message_size);
  return {{part.time.wall, part.time.monotonic},
          part.thread,
          {label, part.label_size},
          {label + part.label_size, part.message_size}};
}

/// Appends the parts of one entry, which may be damaged or changing.
void read_parts(const EventTable& table, std::uint32_t index, Buffer& out);

/// Hold `mutex` for every call.
class EventStore {
 public:
  using Index = std::uint32_t;
  static constexpr Index kNone = UINT32_MAX;
  static constexpr std::size_t kCapacity =
      std::size_t{EventTable::kBlocks} * EventTable::kBlockSize;

  /// How an event is found again. An Event object needs only its serial, and leaves these 0.
  struct Identity {
    std::uint64_t id = 0;
    std::uint64_t first_step = 0;
    int thread = 0;
  };

  std::mutex mutex;

  /// Takes the open events along. With no table they are forgotten, and none can be opened.
  void move_to(EventTable* table);
  bool has_table() const { return table_ != nullptr; }
  Index entries_used() const { return table_ != nullptr ? table_->entries_used.load() : 0; }
  const EventTable& table() const { return *table_; }
  const Identity& identity(Index index) const { return local_[index].identity; }
  std::uint64_t serial(Index index) const {
    return index < entries_used() ? table_->entries[index].serial.load() : 0;
  }
  std::size_t size(Index index) const { return table_->entries[index].size; }

  /// In place if its blocks are in a row, as a lone event's are, and else copied into `spare`.
  std::string_view parts(Index index, Buffer& spare) const;

  Index find(std::uint64_t id, int thread) const;
  /// Of one id, or of all.
  Index oldest(std::optional<std::uint64_t> id = {}) const;

  /// These do nothing, and say so, if there is no room.
  Index open(const Identity& identity, std::string_view parts, Nanos now, Nanos stall_time);
  bool append(Index index, std::string_view parts, Nanos now);

  /// Keeps the first `size` bytes of an event's parts.
  void shrink(Index index, std::size_t size);
  void close(Index index);

 private:
  struct Local {
    Identity identity;
    std::uint16_t last_block;
    bool in_a_row;  // each of its blocks follows the one before
  };

  bool has_room(std::size_t size, std::size_t more) const;
  std::uint16_t take_block();
  char* bytes_at(std::size_t block) const {
    return reinterpret_cast<char*>(&table_->blocks) + (block * EventTable::kBlockSize);
  }
  void give_back(std::uint16_t first, std::uint16_t last, std::size_t count);

  EventTable* table_ = nullptr;
  std::array<Local, EventTable::kEntries> local_{};
  std::uint32_t blocks_touched_ = 0;
  std::size_t blocks_given_back_ = 0;
  std::uint16_t first_given_back_ = 0;
};

}  // namespace logcore

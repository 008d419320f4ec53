#include "inflight/event_store.h"

#include <utility>

namespace logcore {
namespace {

constexpr std::size_t kBlockSize = EventTable::kBlockSize;

/// A full last block counts one more, so that an event always has a block to append to.
constexpr std::size_t blocks_for(std::size_t size) { return (size / kBlockSize) + 1; }

/// Outside the store, which a forked child makes anew, so that no old Event matches a new entry.
std::uint64_t last_serial = 0;

}  // namespace

void read_parts(const EventTable& table, std::uint32_t index, Buffer& out) {
  const EventEntry& entry = table.entries[index];
  std::size_t left = std::min<std::size_t>(entry.size, EventStore::kCapacity);
  for (std::uint32_t block = entry.first_block; left > 0 && block < EventTable::kBlocks;
       block = table.next_block[block]) {
    const std::size_t size = std::min(left, kBlockSize);
    char* to = out.room(kBlockSize);
    std::memcpy(to, table.blocks[block].data(), kBlockSize);  // a fixed size is the faster
    out.advance_to(to + size);
    left -= size;
  }
}

void EventStore::move_to(EventTable* table) {
  if (table != nullptr && table_ != nullptr) {
    const Index used = entries_used();
    std::memcpy(static_cast<void*>(table->entries.data()), table_->entries.data(),
                used * sizeof(EventEntry));
    std::copy_n(table_->next_block.begin(), blocks_touched_, table->next_block.begin());
    std::copy_n(table_->blocks.begin(), blocks_touched_, table->blocks.begin());
    table->entries_used = used;
  } else {
    blocks_touched_ = 0;
    blocks_given_back_ = 0;
  }
  table_ = table;
}

std::string_view EventStore::parts(Index index, Buffer& spare) const {
  if (local_[index].in_a_row) return {bytes_at(table_->entries[index].first_block), size(index)};
  read_parts(*table_, index, spare);
  return spare.view();
}

EventStore::Index EventStore::find(std::uint64_t id, int thread) const {
  for (Index index = 0, used = entries_used(); index < used; ++index) {
    if (identity(index).id == id && identity(index).thread == thread) return index;
  }
  return kNone;
}

EventStore::Index EventStore::oldest(std::optional<std::uint64_t> id) const {
  Index found = kNone;
  for (Index index = 0, used = entries_used(); index < used; ++index) {
    if (serial(index) == 0 || (id && identity(index).id != id)) continue;
    if (found == kNone || serial(index) < serial(found)) found = index;
  }
  return found;
}

EventStore::Index EventStore::open(const Identity& identity, std::string_view parts, Nanos now,
                                   Nanos stall_time) {
  const Index used = entries_used();
  Index index = 0;
  while (index < used && serial(index) != 0) ++index;
  if (index == EventTable::kEntries || !has_room(0, parts.size() + kBlockSize)) return kNone;
  EventEntry& entry = table_->entries[index];
  local_[index].identity = identity;
  local_[index].last_block = take_block();
  local_[index].in_a_row = true;
  entry.first_block = local_[index].last_block;
  entry.stall_time = stall_time;
  entry.size.store(0, std::memory_order_relaxed);
  append(index, parts, now);
  entry.serial.store(++last_serial, std::memory_order_release);
  table_->entries_used.store(std::max(used, index + 1), std::memory_order_release);
  return index;
}

bool EventStore::append(Index index, std::string_view parts, Nanos now) {
  EventEntry& entry = table_->entries[index];
  const std::size_t start = size(index);
  const std::size_t end = start + parts.size();
  if (!has_room(start, parts.size())) return false;
  Local& local = local_[index];
  std::uint16_t block = local.last_block;
  for (std::size_t count = blocks_for(start); count < blocks_for(end); ++count) {
    const std::uint16_t next = table_->next_block[local.last_block] = take_block();
    local.in_a_row = local.in_a_row && next == local.last_block + 1;
    local.last_block = next;
  }
  for (std::size_t at = start % kBlockSize; !parts.empty(); at = 0) {
    const std::size_t copied =
        local.in_a_row ? parts.size() : std::min(parts.size(), kBlockSize - at);
    std::memcpy(bytes_at(block) + at, parts.data(), copied);
    parts.remove_prefix(copied);
    block = table_->next_block[block];
  }
  entry.progress.store(now, std::memory_order_relaxed);
  entry.size.store(static_cast<std::uint32_t>(end), std::memory_order_release);
  return true;
}

void EventStore::shrink(Index index, std::size_t kept_size) {
  EventEntry& entry = table_->entries[index];
  const std::size_t freed = blocks_for(size(index)) - blocks_for(kept_size);
  auto last = static_cast<std::uint16_t>(entry.first_block);
  for (std::size_t kept = 1; kept < blocks_for(kept_size); ++kept) last = table_->next_block[last];
  entry.size = static_cast<std::uint32_t>(kept_size);
  if (freed > 0) give_back(table_->next_block[last], local_[index].last_block, freed);
  local_[index].last_block = last;
}

void EventStore::close(Index index) {
  EventEntry& entry = table_->entries[index];
  entry.serial.store(0, std::memory_order_release);
  local_[index].identity = {};
  give_back(static_cast<std::uint16_t>(entry.first_block), local_[index].last_block,
            blocks_for(size(index)));
  Index used = entries_used();
  while (used > 0 && serial(used - 1) == 0) --used;
  table_->entries_used.store(used, std::memory_order_release);
}

bool EventStore::has_room(std::size_t size, std::size_t more) const {
  const std::size_t free = EventTable::kBlocks - blocks_touched_ + blocks_given_back_;
  return table_ != nullptr && blocks_for(size + more) - blocks_for(size) <= free;
}

std::uint16_t EventStore::take_block() {
  if (blocks_given_back_ == 0) return static_cast<std::uint16_t>(blocks_touched_++);
  --blocks_given_back_;
  return std::exchange(first_given_back_, table_->next_block[first_given_back_]);
}

void EventStore::give_back(std::uint16_t first, std::uint16_t last, std::size_t count) {
  table_->next_block[last] = std::exchange(first_given_back_, first);
  blocks_given_back_ += count;
}

}  // namespace logcore

#include "death_watch.h"

#include <thread>

#include "aftermath/deaths.h"

namespace logcore {
namespace {

std::array<std::atomic<bool>, kSlotCount> waiting{};
std::atomic<bool> lock_released{false};

}  // namespace

bool DeathWatch::has_news() const {
  Header& header = journal_.header();
  for (int slot = 0; slot < header.slot_count(); ++slot) {
    if (header.slot(slot).state.load() != seen_[static_cast<std::size_t>(slot)]) return true;
  }
  return lock_released;
}

void DeathWatch::look(const Instant& now) {
  Header& header = journal_.header();
  lock_released = false;
  anyone_alive_ = false;
  for (int slot = 0; slot < header.slot_count(); ++slot) {
    const auto index = static_cast<std::size_t>(slot);
    const Slot::State state = seen_[index] = header.slot(slot).state;
    if (state.phase == Slot::Phase::free) continue;
    if (!waiting[index] && has_died(journal_, slot)) {
      bury(drain_, slot, state, now);
      continue;
    }
    anyone_alive_ = true;
    // One that has lost its lock, but lives, is asked again at each look.
    if (!waiting[index] && slot_lock(slot).is_taken(journal_.file().number())) wait_for(slot);
  }
}

void DeathWatch::wait_for(int slot) {
  std::atomic<bool>& flag = waiting[static_cast<std::size_t>(slot)];
  flag = true;
  try {
    std::thread([&flag, slot, &journal = journal_] {
      slot_lock(slot).wait_until_free(journal.file().number());
      flag = false;
      lock_released = true;
      journal.header().doorbell.ring();
    }).detach();
  } catch (const std::system_error&) {
    flag = false;  // out of threads: the next look asks again
  }
}

}  // namespace logcore

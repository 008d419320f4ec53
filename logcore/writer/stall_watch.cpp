#include "stall_watch.h"

#include <set>
#include <utility>

namespace logcore {
namespace {

Activity key_of(Activity activity) {
  activity.stall_time = 0;
  return activity;
}

}  // namespace

void StallWatch::look(const Instant& now) {
  const Journal& journal = drain_.journal();
  for (int slot = 0; slot < journal.header().slot_count(); ++slot) {
    const Slot::State state = journal.header().slot(slot).state;
    const bool live = state.phase == Slot::Phase::live;
    Watched& watched = slots_[slot];
    if (std::exchange(watched.owner, state.owner) != state.owner) watched.stalled.clear();
    if (live && !watched.board) watched.board = journal.map_board(slot);
    // A process that has just left may have resumed first, and its board still shows that.
    if (watched.board && (live || !watched.stalled.empty())) look_at(slot, watched, live, now);
    if (!live) watched = {};
  }
  name_idle_ranks(now);
}

bool StallWatch::write(int slot, const Report& report) {
  Drain::Turn turn(drain_);
  const int pid = drain_.journal().header().slot(slot).pid;
  const std::string line =
      Spokesman(slots_[slot].board.as<Board>(), pid, drain_.console()).line(report);
  return line.empty() || (turn && turn.append(line));
}

/// The rank that the others wait for is often in no operator at all.
void StallWatch::name_idle_ranks(const Instant& now) {
  std::set<int> stalled_ranks;
  for (const auto& [slot, watched] : slots_) {
    if (!watched.stalled.empty()) stalled_ranks.insert(watched.board.as<Board>().rank);
  }
  stalled_ranks.erase(Author::kNoRank);
  for (auto& [slot, watched] : slots_) {
    if (stalled_ranks.empty() || !watched.board) continue;
    const Board& board = watched.board.as<Board>();
    if (board.rank == Author::kNoRank || stalled_ranks.contains(board.rank)) continue;
    const auto last = last_scope_if_idle(board);
    // A rank that is between two operators is not idle.
    if (!last || elapsed(last->start, now.monotonic) < board.stall_time / 2 ||
        board.stall_time == 0)
      continue;
    if (last->start != watched.told_idle_since && write(slot, Report::idle(*last, now))) {
      watched.told_idle_since = last->start;
    }
  }
}

void StallWatch::look_at(int slot, Watched& watched, bool live, const Instant& now) {
  const Board& board = watched.board.as<Board>();
  const std::vector<Activity> activities = activities_on(board);
  std::set<Activity> unchanged;
  for (const Activity& activity : activities) {
    if (watched.stalled.contains(key_of(activity))) unchanged.insert(key_of(activity));
  }
  std::erase_if(watched.stalled, [&](const auto& stall) {
    const auto& [activity, running] = stall;
    return !unchanged.contains(activity) &&
           write(slot, Report::resumed(running, elapsed(activity.progress, now.monotonic), now));
  });

  for (const Activity& activity : activities) {
    if (!live || !activity.stalled_at(now.monotonic) || unchanged.contains(key_of(activity)))
      continue;
    // The scopes around the innermost only wait for it.
    const std::vector<Running> running = running_in(board, activity);
    if (!running.empty() && write(slot, Report::stalled(running.back(), activity.progress, now))) {
      watched.stalled.emplace(key_of(activity), running.back());
    }
  }
}

}  // namespace logcore

#include "stall_watch.h"

#include <set>
#include <utility>

#include "inflight/report.h"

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
    if (!live) watched.stalled.clear();
  }
}

void StallWatch::look_at(int slot, Watched& watched, bool live, const Instant& now) {
  const Board& board = watched.board.as<Board>();
  const auto write = [&](const Report& report) {
    Drain::Turn turn(drain_);
    const std::string line =
        Spokesman(board, drain_.journal().header().slot(slot).pid, drain_.console()).line(report);
    return line.empty() || (turn && turn.append(line));
  };

  const std::vector<Activity> activities = activities_on(board);
  std::set<Activity> unchanged;
  for (const Activity& activity : activities) {
    if (watched.stalled.contains(key_of(activity))) unchanged.insert(key_of(activity));
  }
  std::erase_if(watched.stalled, [&](const auto& stall) {
    const auto& [activity, running] = stall;
    return !unchanged.contains(activity) &&
           write(Report::resumed(running, elapsed(activity.progress, now.monotonic), now));
  });

  for (const Activity& activity : activities) {
    if (!live || !activity.stalled_at(now.monotonic) || unchanged.contains(key_of(activity)))
      continue;
    // The scopes around the innermost only wait for it.
    const std::vector<Running> running = running_in(board, activity);
    if (!running.empty() && write(Report::stalled(running.back(), activity.progress, now))) {
      watched.stalled.emplace(key_of(activity), running.back());
    }
  }
}

}  // namespace logcore

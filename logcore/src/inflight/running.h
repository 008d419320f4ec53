// Reading from a board what its process is running. The board may be damaged, or changing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "journal/board.h"

namespace logcore {

/// A scope or an event, copied out of the board.
struct Running {
  int thread = 0;
  Component component = Component::app;
  std::string sub;
  std::string name;
  std::string fields;  // packed; with `depth`, or with `event`, `step` and `steps`
  Nanos start = 0;

  Origin origin() const { return {component, sub}; }
};

/// Something that makes progress or stalls: a thread that is in a scope, or an event.
struct Activity {
  bool is_event;
  std::uint32_t index;
  std::uint64_t identity;  // the thread's id or the event's serial
  Nanos progress;
  Nanos stall_time;  // 0 for never

  bool stalled_at(Nanos now) const {
    return stall_time > 0 && progress > 0 && now - progress >= stall_time;
  }
  auto operator<=>(const Activity&) const = default;
};

std::vector<Activity> activities_on(const Board& board);

/// The event, or the thread's scopes from the outermost in. Nothing if it has moved on.
std::vector<Running> running_in(const Board& board, const Activity& activity);

/// Oldest first, so that a report ends with the innermost.
std::vector<Running> all_running(const Board& board);

/// What a process that is in no scope was in last. Its `start` is when that ended.
std::optional<Running> last_scope_if_idle(const Board& board);

/// From an event's parts.
std::optional<Running> running_event(std::string_view parts);

/// The time from `start` to `end`, whatever a damaged journal has made of them.
Nanos elapsed(Nanos start, Nanos end);

}  // namespace logcore

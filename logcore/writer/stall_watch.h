// Reports work that makes no progress: once when it stalls, and once if it resumes.
#pragma once

#include <map>

#include "inflight/report.h"
#include "journal/drain.h"

namespace logcore {

class StallWatch {
 public:
  explicit StallWatch(Drain& drain) : drain_(drain) {}
  void look(const Instant& now);

 private:
  struct Watched {
    Mapping board;
    std::uint32_t owner = 0;
    std::map<Activity, Running> stalled;  // keyed without the stall time, which may change
    Nanos told_idle_since = 0;
  };

  bool write(int slot, const Report& report);
  void name_idle_ranks(const Instant& now);
  void look_at(int slot, Watched& watched, bool live, const Instant& now);

  Drain& drain_;
  std::map<int, Watched> slots_;
};

}  // namespace logcore

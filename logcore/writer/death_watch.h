// Notices at once when a producer dies, at no cost while none does.
#pragma once

#include "journal/drain.h"

namespace logcore {

/// One thread for each producer waits for its slot's lock. The process must end without destroying
/// the journal, since those threads cannot be called back.
class DeathWatch {
 public:
  explicit DeathWatch(Drain& drain) : drain_(drain), journal_(drain.journal()) {}

  /// Whether a producer has come or gone since the last look.
  bool has_news() const;
  /// Reports the dead, and starts waiting for newcomers.
  void look(const Instant& now);
  bool anyone_alive() const { return anyone_alive_; }

 private:
  void wait_for(int slot);

  Drain& drain_;
  const Journal& journal_;
  std::array<Slot::State, kSlotCount> seen_{};
  bool anyone_alive_ = true;
};

}  // namespace logcore

// Locking and checking the file take longer than writing a line to it. So while records
// come too fast for the program to have touched the file in between, sync mode does those less
// often.
#pragma once

#include "os/clock.h"

namespace logcore {

/// Says when a write may rely on the checks of an earlier one.
class Burst {
 public:
  explicit Burst(bool allowed) : allowed_(allowed) {}

  /// Call it once for each write.
  bool goes_on() {
    const Nanos now = clock_.now().monotonic;
    const bool close = now - last_write_ < kLongestGap;
    last_write_ = now;
    return close && now < ends_at_;
  }
  bool is_allowed() const { return allowed_; }
  /// After a write that made every check.
  void begin() {
    last_write_ = clock_.now().monotonic;
    ends_at_ = last_write_ + kLongest;
  }
  void end() { ends_at_ = 0; }
  /// For a file that someone else writes too, and which must thus always be locked.
  void forbid() {
    allowed_ = false;
    end();
  }

 private:
  /// Includes the write itself. Renaming or deleting a file takes longer.
  static constexpr Nanos kLongestGap = 3 * kMicrosecond;
  static constexpr Nanos kLongest = 500 * kMicrosecond;

  Clock clock_;
  bool allowed_;
  Nanos last_write_ = 0;
  Nanos ends_at_ = 0;
};

}  // namespace logcore

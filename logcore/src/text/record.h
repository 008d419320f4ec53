// A record on its way to becoming a line.
#pragma once

#include <logcore/channel.h>
#include <logcore/content.h>

#include "os/clock.h"
#include "text/members.h"

namespace logcore {

struct Author {
  static constexpr int kNoRank = -1;

  int rank = kNoRank;
  int pid = 0;
  int tid = 0;
};

struct Origin {
  Component component;  // never `other`
  std::string_view sub;

  bool operator==(const Origin&) const = default;
};

struct Record {
  Nanos time;
  Level level;
  Origin origin;
  const Content& content;
  /// Packed fields that come before the content's: its context, and what was bound.
  std::string_view inherited = {};
  /// The content's fields are ours, such as `step`, and must not hide a user's of the same name.
  bool built_in = false;
  MembersWriter members = append_members;
};

inline std::chrono::nanoseconds as_duration(Nanos duration) {
  return std::chrono::nanoseconds(duration > 0 ? duration : 0);
}

inline Field duration_field(Text name, Nanos duration) {
  return field(name, as_duration(duration));
}

}  // namespace logcore

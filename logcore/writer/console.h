#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "os/descriptor.h"

namespace logcore {

/// Points our stderr where the host's `link` in /proc now points. Otherwise a daemon that has let
/// go of its caller's pipe would keep it open through us, and the caller would wait for ever.
inline void follow_console(const std::string& link) {
  if (link.empty()) return;
  const auto theirs = FileStatus::at(link);
  const auto ours = FileStatus::of(STDERR_FILENO);
  if (!theirs || !ours || theirs->id == ours->id) return;
  Descriptor console = Descriptor::open(link, O_WRONLY | O_APPEND | O_NONBLOCK);
  if (!console) console = Descriptor::open("/dev/null", O_WRONLY);
  ::dup2(console.number(), STDERR_FILENO);
}

}  // namespace logcore

#pragma once

#include <fcntl.h>
#include <unistd.h>

#include "os/descriptor.h"

namespace logcore {

/// Points our stderr where the host's `link` in /proc now points. Otherwise a daemon that has let
/// go of its caller's pipe would keep it open through us, and the caller would wait for ever.
inline void follow_console(const std::string& link) {
  struct stat theirs{};
  struct stat ours{};
  if (link.empty() || ::stat(link.c_str(), &theirs) != 0 || ::fstat(STDERR_FILENO, &ours) != 0 ||
      FileId::of(theirs) == FileId::of(ours)) {
    return;
  }
  Descriptor console = Descriptor::open(link, O_WRONLY | O_APPEND | O_NONBLOCK);
  if (!console) console = Descriptor::open("/dev/null", O_WRONLY);
  ::dup2(console.number(), STDERR_FILENO);
}

}  // namespace logcore

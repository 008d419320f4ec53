#pragma once

#include <unistd.h>

#include <cstdlib>

#include "text/encoder.h"

namespace logcore {

inline bool is_terminal(int descriptor) { return ::isatty(descriptor) != 0; }

/// `text` gives way to a form for eyes. Whoever chose another format gets it on a terminal too.
inline Format terminal_format(const Format& chosen) {
  if (chosen.style != Style::text) return chosen;
  const bool plain = !Text(std::getenv("NO_COLOR")).empty() || Text(std::getenv("TERM")) == "dumb";
  return {plain ? Style::terminal : Style::coloured_terminal, {}};
}

}  // namespace logcore

// Filling a format with its arguments.
#pragma once

#include <logcore/content.h>

#include "text/escape.h"

namespace logcore {

inline bool is_literal(const Content& content) {
  return content.plan == nullptr && content.formatter == nullptr;
}

/// Returns true if it has seen that the result is plain.
bool append_formatted(Buffer& out, const Content& content);

/// Appends the message unescaped. One that cannot be formatted says so instead.
inline void append_message(Buffer& out, const Content& content) {
  if (is_literal(content)) {
    out.append(content.message);
  } else {
    append_formatted(out, content);
  }
}

/// Call inside `catch (...)`.
std::string describe_exception();

}  // namespace logcore

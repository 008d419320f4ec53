// Lines in an spdlog pattern.
#pragma once

#include <memory>

#include "text/escape.h"
#include "text/record.h"

namespace logcore {

class Pattern {
 public:
  Pattern(const std::string& pattern, const Author& author);
  ~Pattern();

  /// `origin` becomes %n and `payload` %v; both are escaped already.
  void append(Buffer& out, const Record& record, int utc_offset, std::string_view origin,
              std::string_view payload);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace logcore

// The component filter, such as `ALL;MEMORY=WARN;OPS/dnnl*=TRACE`. See docs/settings.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/record.h"

namespace logcore {

class Filter {
 public:
  /// Selects nothing.
  Filter() = default;
  /// `level` is for entries without their own. Throws std::invalid_argument.
  Filter(std::string_view text, Level level);

  /// The lowest level written, or Verdict::kOff.
  std::uint8_t threshold(const Origin& origin) const;
  bool takes(const Origin& origin, Level level) const {
    return static_cast<int>(level) >= threshold(origin);
  }
  /// No sub-component of `component`, or of any, has a lower one.
  std::uint8_t lowest_threshold(std::optional<Component> component = {}) const;

 private:
  struct Rule {
    std::optional<Component> component;  // none for ALL
    std::string sub;                     // a glob; empty for any
    std::uint8_t threshold;
  };
  std::vector<Rule> rules_;  // the first that matches decides
};

}  // namespace logcore

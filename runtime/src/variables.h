// The runtime's environment variables, as people type or paste them.
#pragma once

#include <logcore/views.h>

#include <optional>
#include <stdexcept>

namespace xpurt {

/// The place of `text` among the upper-case `words`. Throws std::invalid_argument(valid).
std::size_t parse_choice(std::string_view text, logcore::Span<std::string_view> words,
                         const char* valid);

struct Variable {
  std::string name;
  std::string value;

  /// IPEX_`suffix`, or else ITEX_`suffix`. An empty one is unset.
  static std::optional<Variable> find(const char* suffix);
  void warn(const char* valid) const;
};

/// A bad value gets a warning on stderr and `fallback`. Call it once for each variable.
template <class Value>
Value read_variable(const char* suffix, Value (*parse)(std::string_view), Value fallback) {
  const std::optional<Variable> given = Variable::find(suffix);
  if (!given) return fallback;
  try {
    return parse(given->value);
  } catch (const std::invalid_argument& error) {
    given->warn(error.what());
    return fallback;
  }
}

}  // namespace xpurt

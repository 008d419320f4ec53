#include "variables.h"

#include <logcore/log.h>
#include <strings.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace xpurt {

std::size_t parse_choice(std::string_view text, logcore::Span<std::string_view> words,
                         const char* valid) {
  text = logcore::cleaned(text);
  const auto* found = std::find_if(words.begin(), words.end(), [&](std::string_view word) {
    return word.size() == text.size() && strncasecmp(word.data(), text.data(), word.size()) == 0;
  });
  if (found == words.end()) throw std::invalid_argument(valid);
  return static_cast<std::size_t>(found - words.begin());
}

std::optional<Variable> Variable::find(const char* suffix) {
  for (std::string name : {"IPEX_", "ITEX_"}) {
    name += suffix;
    const char* value = std::getenv(name.c_str());
    if (value != nullptr && !logcore::cleaned(value).empty())
      return Variable{std::move(name), value};
  }
  return std::nullopt;
}

void Variable::warn(const char* valid) const {
  constexpr std::size_t kShown = 200;
  const std::string line = fmt::format("ipex-log: {}={:?} is not valid: {}; using the default\n",
                                       name, value.substr(0, kShown), valid);
  static_cast<void>(std::fputs(line.c_str(), stderr));
}

}  // namespace xpurt

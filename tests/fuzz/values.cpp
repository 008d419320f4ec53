// Any text is a value within its limits or is refused, and any format that is taken makes one line.
#include "settings/values.h"

#include <stdexcept>

using namespace logcore;

namespace {

template <class Check>
void holds_or_is_refused(Check check) {
  try {
    if (!check()) std::abort();
  } catch (const std::invalid_argument&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view text = clean({data, size});
  holds_or_is_refused([&] { return clean(text) == text; });
  holds_or_is_refused([&] { return parse_size(text) > 0 && parse_size(text) <= kLargestSize; });
  holds_or_is_refused([&] { return parse_split_size(text) != 0; });
  holds_or_is_refused([&] { return parse_rotate_count(text) <= kMostRotatedFiles; });
  holds_or_is_refused([&] { return parse_seconds(text) >= 0; });
  holds_or_is_refused([&] { return parse_level_name(text) <= Level::critical; });
  holds_or_is_refused([&] { return !ranks_include(text, -1) || text.size() == 3; });
  holds_or_is_refused([&] {
    const Content content(text);
    const std::string line = Encoder(parse_format(text), {}, 0)
                                 .encode({0, Level::info, {Component::ops, text}, content});
    return line.find('\n') == line.size() - 1;
  });
  return 0;
}

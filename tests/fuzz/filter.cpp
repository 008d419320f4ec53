// Any text is a filter or is refused, and a filter's lowest threshold never hides a record.
#include "settings/filter.h"

#include <stdexcept>

using namespace logcore;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view input(data, size);
  const std::string_view sub = input.substr(0, input.find('\n'));
  try {
    const Filter filter(input.substr(sub.size()), Level::info);
    for (const Component component : {Component::ops, Component::memory, Component::app}) {
      if (filter.threshold({component, sub}) < filter.lowest_threshold(component) ||
          filter.lowest_threshold(component) < filter.lowest_threshold()) {
        std::abort();
      }
    }
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 0;
}

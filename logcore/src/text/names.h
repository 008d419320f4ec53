// How levels and components are spelled.
#pragma once

#include <logcore/channel.h>

#include <array>
#include <optional>

namespace logcore {

constexpr std::array<std::string_view, 6> kLevelNames{"TRACE", "DEBUG", "INFO",
                                                      "WARN",  "ERR",   "CRITICAL"};

constexpr std::string_view name_of(Level level) {
  return level == Level::disabled ? "DISABLED" : kLevelNames[static_cast<std::size_t>(level)];
}

constexpr std::string_view name_of(Component component) {
  return kComponentNames[static_cast<std::size_t>(component)];
}

constexpr char to_upper(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

constexpr bool equal_ignoring_case(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  for (std::size_t index = 0; index < left.size(); ++index) {
    if (to_upper(left[index]) != to_upper(right[index])) return false;
  }
  return true;
}

constexpr std::optional<Component> component_named(std::string_view name) {
  for (std::size_t index = 0; index < kComponentNames.size(); ++index) {
    if (equal_ignoring_case(name, kComponentNames[index])) return static_cast<Component>(index);
  }
  return std::nullopt;
}

}  // namespace logcore

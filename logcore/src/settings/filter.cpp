#include "settings/filter.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "settings/values.h"
#include "text/names.h"

namespace logcore {
namespace {

/// Only `*` is special, unlike in fnmatch: sub-components are free text, brackets included.
bool matches(std::string_view glob, std::string_view text) {
  std::size_t in_glob = 0;
  std::size_t in_text = 0;
  std::size_t after_star = 0;
  std::size_t star_covers_to = 0;
  while (in_text < text.size()) {
    if (in_glob < glob.size() && glob[in_glob] == '*') {
      after_star = ++in_glob;
      star_covers_to = in_text;
    } else if (in_glob < glob.size() && to_upper(glob[in_glob]) == to_upper(text[in_text])) {
      ++in_glob;
      ++in_text;
    } else if (after_star > 0) {
      in_glob = after_star;
      in_text = ++star_covers_to;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', in_glob) == std::string_view::npos;
}

/// Cuts `text` at `separator`, and returns what followed it.
std::optional<std::string_view> split_off(std::string_view& text, char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = trim(text.substr(at + 1));
  text = trim(text.substr(0, at));
  return rest;
}

}  // namespace

Filter::Filter(std::string_view text, Level level) {
  std::vector<std::string_view> entries = entries_of(text);
  if (entries.empty()) entries.emplace_back("ALL");
  bool after_sub = false;
  for (std::string_view entry : entries) {
    const auto own_level = split_off(entry, '=');
    const Level chosen = own_level ? parse_level_name(*own_level) : level;
    const auto threshold =
        chosen == Level::disabled ? Verdict::kOff : static_cast<std::uint8_t>(chosen);
    const auto sub = split_off(entry, '/');
    const auto component = component_named(entry);
    if (component || equal_ignoring_case(entry, "ALL")) {
      rules_.push_back({component, std::string(sub.value_or("")), threshold});
      after_sub = sub.has_value();
    } else if (after_sub && !sub && !entry.empty()) {
      rules_.push_back({rules_.back().component, std::string(entry), threshold});
    } else {
      throw std::invalid_argument("'" + std::string(entry) +
                                  "' is not one of ALL, OPS, SYNGRAPH, MEMORY, RUNTIME, APP; a "
                                  "filter looks like OPS;SYNGRAPH/fusion;MEMORY=WARN");
    }
  }
  if (level == Level::disabled) rules_.clear();

  const auto specificity = [](const Rule& rule) {
    const auto stars = static_cast<std::size_t>(std::ranges::count(rule.sub, '*'));
    return std::tuple(!rule.sub.empty() && stars == 0, rule.sub.size() - stars,
                      rule.component.has_value());
  };
  std::ranges::stable_sort(rules_, {}, specificity);
  std::ranges::reverse(rules_);  // among equals, the one written last
}

std::uint8_t Filter::threshold(const Origin& origin) const {
  for (const Rule& rule : rules_) {
    if (rule.component && rule.component != origin.component) continue;
    if (rule.sub.empty() || matches(rule.sub, origin.sub)) return rule.threshold;
  }
  return Verdict::kOff;
}

std::uint8_t Filter::lowest_threshold(std::optional<Component> component) const {
  std::uint8_t lowest = Verdict::kOff;
  for (const Rule& rule : rules_) {
    if (component && rule.component && rule.component != component) continue;
    lowest = std::min(lowest, rule.threshold);
    if (component && rule.sub.empty()) break;  // it decides for all that are left
  }
  return lowest;
}

}  // namespace logcore

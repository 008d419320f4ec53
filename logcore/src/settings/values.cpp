#include "settings/values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "text/names.h"

namespace logcore {
namespace {

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return equal_ignoring_case(text, word); });
}

bool remove_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  const auto* found = std::ranges::find_if(prefixes, [&](auto it) { return text.starts_with(it); });
  if (found != prefixes.end()) text.remove_prefix(found->size());
  return found != prefixes.end();
}

bool remove_suffix(std::string_view& text, std::initializer_list<std::string_view> suffixes) {
  const auto* found = std::ranges::find_if(suffixes, [&](auto it) { return text.ends_with(it); });
  if (found != suffixes.end()) text.remove_suffix(found->size());
  return found != suffixes.end();
}

struct Quantity {
  double amount;
  std::string_view unit;
};

std::optional<Quantity> to_quantity(std::string_view text) {
  remove_prefix(text, {"+"});
  double amount = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, amount);
  if (error != std::errc() || !std::isfinite(amount) || amount < 0) return std::nullopt;
  return Quantity{amount, trim({rest, end})};
}

std::optional<std::int64_t> bytes_in(std::string_view unit) {
  if (unit.empty()) return kMegabyte;
  if (is_any_of(unit, {"B", "bytes"})) return 1;
  const std::size_t power = std::string_view("KMGT").find(to_upper(unit[0]));
  if (power == std::string_view::npos || !is_any_of(unit.substr(1), {"", "B", "iB"})) return {};
  return std::int64_t{1} << (10 * (power + 1));
}

}  // namespace

std::string_view trim(std::string_view text) {
  const std::initializer_list<std::string_view> spaces{" ", "\t", "\r", "\n", "\u00a0", "\ufeff"};
  while (remove_prefix(text, spaces) || remove_suffix(text, spaces)) {
  }
  return text;
}

std::string_view clean(std::string_view text) {
  const std::initializer_list<std::string_view> quotes{"\"",     "'",      "\u2018", "\u2019",
                                                       "\u201c", "\u201d", "\u201e"};
  text = trim(text);
  for (std::string_view inner = text;
       remove_prefix(inner, quotes) && remove_suffix(inner, quotes);) {
    text = inner = trim(inner);
  }
  return text;
}

std::vector<std::string_view> entries_of(std::string_view list) {
  std::vector<std::string_view> entries;
  while (!list.empty()) {
    const std::size_t size = std::min(list.find_first_of(";,"), list.size());
    if (const auto entry = trim(list.substr(0, size)); !entry.empty()) entries.push_back(entry);
    list.remove_prefix(std::min(size + 1, list.size()));
  }
  return entries;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  std::int64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || rest != end) return std::nullopt;
  return number;
}

Level parse_level_name(std::string_view text) {
  const auto number = to_integer(text);
  for (int index = -1; index < static_cast<int>(kLevelNames.size()); ++index) {
    const auto level = static_cast<Level>(index);
    if (number == index || equal_ignoring_case(text, name_of(level))) return level;
  }
  if (equal_ignoring_case(text, "OFF")) return Level::disabled;
  if (equal_ignoring_case(text, "WARNING")) return Level::warn;
  if (equal_ignoring_case(text, "ERROR")) return Level::err;
  if (equal_ignoring_case(text, "FATAL")) return Level::critical;
  throw std::invalid_argument(
      "a level is DISABLED, TRACE, DEBUG, INFO, WARN, ERR or CRITICAL, or -1 to 5");
}

std::int64_t parse_size(std::string_view text) {
  if (const auto quantity = to_quantity(text)) {
    const auto unit = static_cast<double>(bytes_in(quantity->unit).value_or(0));
    const double bytes = std::round(quantity->amount * unit);
    if (bytes >= 1 && bytes <= kLargestSize) return static_cast<std::int64_t>(bytes);
  }
  throw std::invalid_argument(
      "a size is a positive number of MB or has a unit, up to 1024 TB: 10, 0.5, 512KB, 2 GB");
}

std::int64_t parse_split_size(std::string_view text) {
  return is_any_of(text, {"-1", "-1.0", "None", "off"}) ? kNoSplitting : parse_size(text);
}

std::int64_t parse_rotate_count(std::string_view text) {
  const std::int64_t count = to_integer(text).value_or(-1);
  if (count >= 0 && count <= kMostRotatedFiles) return count;
  throw std::invalid_argument("a count of files is a whole number from 0 to 9999");
}

Nanos seconds_to_nanos(double seconds) {
  constexpr double kYear = 365.0 * 24 * 3600;
  return static_cast<Nanos>(std::ceil(std::min(seconds, kYear) * kSecond));
}

Nanos parse_seconds(std::string_view text) {
  const auto quantity = to_quantity(text);
  if (quantity && is_any_of(quantity->unit, {"", "s", "sec", "seconds"})) {
    return seconds_to_nanos(quantity->amount);
  }
  throw std::invalid_argument("a time is a number of seconds, such as 120 or 0.5, or 0 for never");
}

bool parse_switch(std::string_view text) {
  if (is_any_of(text, {"1", "true", "yes", "on"})) return true;
  if (is_any_of(text, {"0", "false", "no", "off"})) return false;
  throw std::invalid_argument("a switch is 1 or 0");
}

Format parse_format(std::string_view text) {
  if (equal_ignoring_case(text, "text")) return {Style::text, {}};
  if (equal_ignoring_case(text, "json")) return {Style::json, {}};
  if (equal_ignoring_case(text, "ipex")) return {Style::pattern, "[%c %z] [%l] [thread %t] %v"};

  bool has_message = false;
  for (std::size_t at = text.find('%'); at < text.size(); at = text.find('%', at + 1)) {
    at = text.find_first_not_of("-=!0123456789", at + 1);  // past the padding
    if (at >= text.size()) break;
    has_message = has_message || text[at] == 'v' || text[at] == '+';
  }
  if (has_message && std::ranges::none_of(text, is_never_in_a_line)) {
    return {Style::pattern, std::string(text)};
  }
  throw std::invalid_argument("a format is text, json, ipex, or a one-line spdlog pattern with %v");
}

bool ranks_include(std::string_view text, int rank) {
  if (equal_ignoring_case(text, "all")) return true;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string_view> entries = entries_of(text);
  bool valid = !entries.empty();
  bool included = false;
  for (const std::string_view entry : entries) {
    const std::size_t dash = entry.find('-');
    const auto first = to_integer(trim(entry.substr(0, dash)));
    const auto last =
        dash == std::string_view::npos ? first : to_integer(trim(entry.substr(dash + 1)));
    valid = valid && first && last && *first <= *last;
    included = included || (first <= rank && last >= rank);
  }
  if (!valid) throw std::invalid_argument("ranks are all, or a list such as 0 or 0,2 or 0-3");
  return included;
}

}  // namespace logcore

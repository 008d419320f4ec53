// One immutable set of settings, and how the next one is made from it.
#pragma once

#include <logcore/settings.h>

#include <array>

#include "settings/filter.h"
#include "settings/values.h"

namespace logcore {

enum class Key : std::uint8_t {
  level,
  component,
  output,
  rotate_size,
  split_size,
  rotate_count,
  format,
  ranks,
  stall_seconds,
  sync,
  check_nan,
};
constexpr std::array<std::string_view, 11> kSettingNames{
    "level",  "component", "output",        "rotate_size", "split_size", "rotate_count",
    "format", "ranks",     "stall_seconds", "sync",        "check_nan"};

/// Throws std::invalid_argument.
Key key_named(std::string_view name);

constexpr std::int64_t kDefaultRotateSize = 10 * kMegabyte;
constexpr std::int64_t kDefaultRotateCount = 9;

/// ITEX_VERBOSE limits the records at WARN and above.
enum class Warnings : std::uint8_t { all, each_once, none };

/// What the given values mean.
struct SettingValues {
  Level level = Level::disabled;
  std::string filter_text = "ALL";
  Filter filter;  // selects nothing on a rank that does not log
  std::int64_t rotate_size = kDefaultRotateSize;
  std::int64_t split_size = kNoSplitting;
  std::int64_t rotate_count = kDefaultRotateCount;
  Format format;
  Nanos stall_time = 120 * kSecond;
  bool sync = false;
  bool check_nan = false;
  Warnings warnings = Warnings::all;
  int rank = Author::kNoRank;
};

class Settings : public SettingValues {
 public:
  /// Warns of each bad variable, and leaves it unset.
  static Settings from_environment();
  /// Also reads the rank again. Throws std::invalid_argument.
  Settings with(Span<Setting> changes) const;

  bool active() const { return filter.lowest_threshold() != Verdict::kOff; }
  /// Cleaned; empty if the setting has its default.
  const std::string& given(Key key) const { return given_[static_cast<std::size_t>(key)].text; }
  /// On the monotonic clock, which all processes of a host share.
  Nanos given_at(Key key) const { return given_[static_cast<std::size_t>(key)].time; }

 private:
  struct Given {
    std::string text;
    Nanos time = 0;
  };

  void give(Key key, std::string_view typed);
  void interpret();
  void apply_preset();

  std::array<Given, kSettingNames.size()> given_;
  std::int64_t itex_verbose_ = 0;
};

}  // namespace logcore

#include "settings/settings.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <stdexcept>

#include "settings/path.h"
#include "text/names.h"
#include "text/warning.h"

namespace logcore {
namespace {

std::string_view variable(const char* name) { return clean(Text(std::getenv(name))); }

int launcher_rank() {
  for (const char* name :
       {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "HOROVOD_RANK", "SLURM_PROCID"}) {
    const std::int64_t rank = to_integer(variable(name)).value_or(-1);
    if (rank >= 0 && rank <= INT_MAX) return static_cast<int>(rank);
  }
  return Author::kNoRank;
}

/// The writer would become such a process's child, and dies with a container's first process.
bool adopts_orphans() {
  int subreaper = 0;
  ::prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
  return ::getpid() == 1 || subreaper != 0;
}

std::string complaint(std::string_view name, std::string_view value, std::string_view reason) {
  constexpr std::size_t kShown = 200;
  return fmt::format("{}='{}' is not valid: {}", name, cut_to(value, kShown), reason);
}

}  // namespace

Key key_named(std::string_view name) {
  const auto* found = std::ranges::find(kSettingNames, name);
  if (found == kSettingNames.end()) {
    throw std::invalid_argument("there is no setting '" + std::string(name) + "'");
  }
  return static_cast<Key>(found - kSettingNames.begin());
}

Settings Settings::from_environment() {
  Settings settings;
  for (const std::string_view name : kSettingNames) {
    std::string variable_name = "IPEX_LOG_";
    for (const char letter : name) variable_name += to_upper(letter);
    const std::string_view value = variable(variable_name.c_str());
    if (value.empty()) continue;
    try {
      Settings tried = settings;
      tried.give(key_named(name), value);
      tried.interpret();
      settings = tried;
    } catch (const std::invalid_argument& error) {
      warn(complaint(variable_name, value, error.what()) + "; using the default");
    }
  }
  const std::string_view verbose = variable("ITEX_VERBOSE");
  if (!verbose.empty() && variable("IPEX_LOG_LEVEL").empty()) {
    settings.itex_verbose_ = to_integer(verbose).value_or(-1);
    if (settings.itex_verbose_ < 0) {
      warn(complaint("ITEX_VERBOSE", verbose, "it is a whole number from 0 to 5; ignoring it"));
    }
  }
  settings.interpret();
  return settings;
}

Settings Settings::with(Span<Setting> changes) const {
  Settings next = *this;
  next.interpret();
  for (const Setting& change : changes) {
    const Key key = key_named(change.name);
    try {
      next.give(key, change.value);
      next.interpret();
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(complaint(change.name, change.value, error.what()));
    }
  }
  return next;
}

void Settings::give(Key key, std::string_view typed) {
  std::string text(clean(typed));
  if (key == Key::output && !text.empty()) text = absolute_path(text);
  if (text.size() > kLongestSetting || text.find('\0') != std::string::npos) {
    throw std::invalid_argument("a value has at most 4096 bytes, and no NUL");
  }
  given_[static_cast<std::size_t>(key)] = {text, monotonic_now()};
}

void Settings::interpret() {
  static_cast<SettingValues&>(*this) = {};
  rank = launcher_rank();
  sync = adopts_orphans();
  if (given(Key::level).empty() && itex_verbose_ > 0) apply_preset();
  bool rank_logs = true;

  const auto read = [&](Key key, auto& value, auto parse) {
    if (!given(key).empty()) value = parse(given(key));
  };
  read(Key::level, level, parse_level_name);
  read(Key::component, filter_text, std::identity());
  read(Key::rotate_size, rotate_size, parse_size);
  read(Key::split_size, split_size, parse_split_size);
  read(Key::rotate_count, rotate_count, parse_rotate_count);
  read(Key::format, format, parse_format);
  read(Key::ranks, rank_logs, [&](auto& text) { return ranks_include(text, std::max(rank, 0)); });
  read(Key::stall_seconds, stall_time, parse_seconds);
  read(Key::sync, sync, parse_switch);
  read(Key::check_nan, check_nan, parse_switch);
  filter = Filter(filter_text, rank_logs ? level : Level::disabled);
}

void Settings::apply_preset() {
  static constexpr std::array<std::string_view, 5> kFilters{
      "RUNTIME;SYNGRAPH",
      "ALL=WARN;RUNTIME;SYNGRAPH",
      "ALL=WARN;RUNTIME;SYNGRAPH;OPS",
      "ALL=WARN;RUNTIME;SYNGRAPH=DEBUG;OPS",
      "ALL",
  };
  const auto step = std::min(static_cast<std::size_t>(itex_verbose_), kFilters.size());
  const bool everything = step == kFilters.size();
  level = everything ? Level::trace : Level::info;
  filter_text = kFilters[step - 1];
  if (!everything) warnings = step == 1 ? Warnings::none : Warnings::each_once;
}

}  // namespace logcore

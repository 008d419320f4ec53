#include <logcore/settings.h>
#include <logcore/sink.h>

#include "process/process.h"

namespace logcore {

void configure(Span<Setting> changes) {
  if (in_sink()) throw std::logic_error("settings cannot be changed from inside a sink");
  Process::Lock()->configure(changes);
  const auto listeners = Process::Lock()->listeners;
  for (const auto listener : listeners) listener();
}

void on_settings_change(void (*listener)() noexcept) {
  Process::Lock()->listeners.push_back(listener);
}

bool get_check_nan() { return Process::Lock()->settings().check_nan; }

std::string given_setting(Text name) { return Process::Lock()->settings().given(key_named(name)); }

Text cleaned(Text value) noexcept { return clean(value); }

Level parse_level(Text text) { return parse_level_name(clean(text)); }

Level get_log_level() { return Process::Lock()->settings().level; }

std::string get_log_component() { return Process::Lock()->settings().filter_text; }

std::string get_log_output_file_path() { return given_setting("output"); }

double get_log_rotate_file_size() { return in_megabytes(Process::Lock()->settings().rotate_size); }

double get_log_split_file_size() { return in_megabytes(Process::Lock()->settings().split_size); }

void set_log_rotate_file_size(double megabytes) {
  configure({{"rotate_size", fmt::format("{}", megabytes)}});
}

void set_log_split_file_size(double megabytes) {
  configure({{"split_size", fmt::format("{}", megabytes)}});
}

}  // namespace logcore

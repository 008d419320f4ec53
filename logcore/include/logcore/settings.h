// The process's one set of settings. A change applies at once, on every thread.
//
// A setter that throws has changed nothing: std::invalid_argument for a bad value, and
// std::system_error for a path that cannot be opened.
#pragma once

#include <logcore/channel.h>

namespace logcore {

/// `name` is a variable's name without IPEX_LOG_, in lower case, and `value` is written as that
/// variable's would be. An empty value restores the default.
struct Setting {
  Text name;
  Text value;
};

/// Changes several settings at once: `configure({{"level", "INFO"}, {"format", "json"}})`.
LOGCORE_API void configure(Span<Setting> changes);

/// A setting as it was given, but with an absolute path; empty if it was not.
LOGCORE_API std::string given_setting(Text name);

/// A value as people type or paste it, without the spaces, line ends and quotes around it.
LOGCORE_API Text cleaned(Text value) noexcept;

/// Throws std::invalid_argument if `text` is no level's name or number.
LOGCORE_API Level parse_level(Text text);

LOGCORE_API Level get_log_level();
LOGCORE_API std::string get_log_component();
LOGCORE_API std::string get_log_output_file_path();
/// In MB.
LOGCORE_API double get_log_rotate_file_size();
/// In MB, or -1 when splitting is off.
LOGCORE_API double get_log_split_file_size();

/// IPEX_LOG_CHECK_NAN, for hooks that can see an operator's outputs.
LOGCORE_API bool get_check_nan();

/// Calls `listener` after each change of settings, on the thread that made it, holding no lock.
LOGCORE_API void on_settings_change(void (*listener)() noexcept);

inline void set_log_level(Text level) { configure({{"level", level}}); }
inline void set_log_level(int level) { set_log_level(std::to_string(level)); }
inline void set_log_level(Level level) { set_log_level(static_cast<int>(level)); }
inline void set_log_component(Text filter) { configure({{"component", filter}}); }
inline void set_log_output_file_path(Text path) { configure({{"output", path}}); }
LOGCORE_API void set_log_rotate_file_size(double megabytes);
LOGCORE_API void set_log_split_file_size(double megabytes);

}  // namespace logcore

// The gate: whether a level, component and sub-component are selected right now.
#pragma once

#include <logcore/views.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace logcore {

enum class Level : std::int8_t { disabled = -1, trace, debug, info, warn, err, critical };

/// `other` is any other name: its records go under APP, with the name as their sub-component.
enum class Component : std::uint8_t { ops, syngraph, memory, runtime, app, other };

/// What the filter says of one component and sub-component.
struct alignas(8) Verdict {  // aligned, or clang makes its atomic a library call
  static constexpr std::uint8_t kOff = 6;

  std::uint32_t serial;  // of the settings it was reached under; never 0
  Component component;
  std::uint8_t threshold;  // the lowest level written, or kOff
  std::uint16_t unused;
};

/// Where a record comes from. It borrows its names, and goes stale when settings change, so make
/// one for each use.
struct Channel {
  Text component;
  Text sub;
  Verdict verdict;

  bool enabled(Level level) const noexcept { return static_cast<int>(level) >= verdict.threshold; }
  /// Scopes and events are followed whenever a report of their death could be written.
  bool watched() const noexcept { return enabled(Level::err); }
};

inline constexpr std::array<std::string_view, 5> kComponentNames{"OPS", "SYNGRAPH", "MEMORY",
                                                                 "RUNTIME", "APP"};

namespace detail {
// The lowest level that any channel takes, and that any of each component's does.
LOGCORE_API extern std::atomic<int> lowest_threshold;
LOGCORE_API extern std::array<std::atomic<int>, kComponentNames.size()> component_thresholds;
LOGCORE_API extern std::atomic<std::uint32_t> settings_serial;
LOGCORE_API Verdict judge(Text component, Text sub) noexcept;
}  // namespace detail

/// False when no channel at all takes `level`. One load and a compare.
inline bool any_enabled(Level level) noexcept {
  return static_cast<int>(level) >= detail::lowest_threshold.load(std::memory_order_relaxed);
}

/// Runs the filter.
inline Channel channel(Text component, Text sub = {}) noexcept {
  return {component, sub, detail::judge(component, sub)};
}

/// Runs the filter once for each change of settings. Always give it the same names. Thread-safe.
class ChannelCache {
 public:
  Channel get(Text component, Text sub = {}) noexcept {
    Verdict verdict = verdict_.load(std::memory_order_relaxed);
    if (__builtin_expect(verdict.serial != detail::settings_serial.load(std::memory_order_relaxed),
                         0)) {
      verdict = detail::judge(component, sub);
      verdict_.store(verdict, std::memory_order_relaxed);
    }
    return {component, sub, verdict};
  }

 private:
  std::atomic<Verdict> verdict_{Verdict{}};
};

}  // namespace logcore

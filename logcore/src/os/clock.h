// Wall and monotonic time, in nanoseconds.
#pragma once

#include <cstdint>
#include <ctime>

namespace logcore {

using Nanos = std::int64_t;
constexpr Nanos kMicrosecond = 1000;
constexpr Nanos kMillisecond = 1000 * kMicrosecond;
constexpr Nanos kSecond = 1000 * kMillisecond;

struct Instant {
  Nanos wall = 0;
  Nanos monotonic = 0;
};

inline Nanos read_clock(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return (time.tv_sec * kSecond) + time.tv_nsec;
}

inline Nanos monotonic_now() { return read_clock(CLOCK_MONOTONIC); }
/// Up to a scheduler tick behind, and cheaper even than Clock.
inline Nanos coarse_monotonic_now() { return read_clock(CLOCK_MONOTONIC_COARSE); }
inline Instant system_now() { return {read_clock(CLOCK_REALTIME), monotonic_now()}; }

/// One thread's clock. It asks the system once a millisecond, so it follows steps and slewing, and
/// counts processor ticks in between where their rate is constant.
class Clock {
 public:
  Instant now() {
    const std::uint64_t elapsed = ticks() - anchor_ticks_;
    if (elapsed >= trusted_ticks_) [[unlikely]]
      return ask_system();
    const auto passed = static_cast<Nanos>((elapsed * scale_) >> kScaleBits);
    return {anchor_.wall + passed, anchor_.monotonic + passed};
  }

 private:
  static constexpr int kScaleBits = 32;

  static std::uint64_t ticks() {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
  }
  Instant ask_system();

  Instant anchor_;
  std::uint64_t anchor_ticks_ = 0;
  std::uint64_t trusted_ticks_ = 0;
  std::uint64_t scale_ = 0;  // nanoseconds a tick, in fixed point
};

/// Seconds east of UTC at `seconds` since the epoch, in the process's time zone.
int utc_offset(std::int64_t seconds);

/// Changes when the program calls tzset() for another zone.
inline std::uint16_t zone_fingerprint() {
  return static_cast<std::uint16_t>(::timezone + ::daylight);
}

}  // namespace logcore

#include "os/clock.h"

#include <atomic>
#include <ctime>

#include "os/guards.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace logcore {
namespace {

bool has_invariant_counter() {
#ifdef __x86_64__
  constexpr unsigned kPowerManagementLeaf = 0x80000007;
  constexpr unsigned kInvariantTsc = 1U << 8;
  unsigned unused = 0;
  unsigned features = 0;
  return __get_cpuid(kPowerManagementLeaf, &unused, &unused, &unused, &features) != 0 &&
         (features & kInvariantTsc) != 0;
#else
  return false;
#endif
}

const bool kCounterIsInvariant = has_invariant_counter();

}  // namespace

Instant Clock::ask_system() {
  const std::uint64_t before = ticks();
  const Instant now = system_now();
  if (!kCounterIsInvariant) return now;

  constexpr std::uint64_t kUninterruptedTicks = 2000;
  const Nanos passed = now.monotonic - anchor_.monotonic;
  // The rate is measured from one anchor to the next, so they must be exact and well apart.
  if (ticks() - before > kUninterruptedTicks || passed < kMillisecond / 2) return now;
  const bool measurable = passed < kSecond && before > anchor_ticks_;
  scale_ = measurable
               ? (static_cast<std::uint64_t>(passed) << kScaleBits) / (before - anchor_ticks_)
               : 0;
  // Anything but 0.1 to 10 GHz means that the machine slept or the counter jumped.
  constexpr std::uint64_t kOneGigahertz = std::uint64_t{1} << kScaleBits;
  const bool plausible = scale_ > kOneGigahertz / 10 && scale_ < kOneGigahertz * 10;
  trusted_ticks_ = plausible ? kMillisecond * kOneGigahertz / scale_ : 0;
  anchor_ = now;
  anchor_ticks_ = before;
  return now;
}

int utc_offset(std::int64_t seconds) {
  // Offsets change on the minute. Asking seldom also spares a forked child libc's time zone lock,
  // which one of the host's threads may have taken with it.
  struct alignas(8) Known {
    std::uint32_t minute;
    std::uint16_t zone;
    std::int16_t offset_minutes;
  };
  static std::atomic<Known> cache{Known{}};
  const auto minute = static_cast<std::uint32_t>(seconds / 60) + 1;
  Known known = cache.load(std::memory_order_relaxed);
  if (known.minute != minute || known.zone != zone_fingerprint()) {
    const NoFork no_fork;
    const std::time_t time = seconds;
    std::tm local{};
    ::localtime_r(&time, &local);
    known = {minute, zone_fingerprint(), static_cast<std::int16_t>(local.tm_gmtoff / 60)};
    cache.store(known, std::memory_order_relaxed);
  }
  return known.offset_minutes * 60;
}

}  // namespace logcore

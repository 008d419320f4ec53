#include "text/timestamp.h"

#include <chrono>

namespace logcore {

void Timestamp::move_to(Nanos time) {
  namespace chrono = std::chrono;
  const auto second = chrono::floor<chrono::seconds>(chrono::nanoseconds(time));
  offset_ = fixed_offset_ ? *fixed_offset_ : utc_offset(second.count());
  zone_ = zone_fingerprint();
  second_ = second.count() * kSecond;
  next_second_ = second_ + kSecond;

  const chrono::sys_seconds local(second + chrono::seconds(offset_));
  const auto day = chrono::floor<chrono::days>(local);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(local - day);
  const int minutes = std::abs(offset_) / 60;
  fmt::format_to_n(text_.data(), kSize, "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.000000{}{:02}:{:02}",
                   static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                   static_cast<unsigned>(date.day()), clock.hours().count(),
                   clock.minutes().count(), clock.seconds().count(), offset_ < 0 ? '-' : '+',
                   minutes / 60, minutes % 60);
}

}  // namespace logcore

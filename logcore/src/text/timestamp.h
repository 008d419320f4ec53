// Local time as `2027-01-02T07:02:15.123456+00:00`.
#pragma once

#include <array>
#include <optional>

#include "os/clock.h"
#include "text/numbers.h"

namespace logcore {

/// Works out all but the microseconds once a second.
class Timestamp {
 public:
  static constexpr std::size_t kSize = 32;
  static constexpr std::size_t kTimeOfDayAt = 11;
  static constexpr std::size_t kFractionAt = 20;

  /// Without `fixed_offset`, it follows this process's time zone.
  explicit Timestamp(std::optional<int> fixed_offset) : fixed_offset_(fixed_offset) {}

  void write(char* to, Nanos time) {
    follow(time);
    std::memcpy(to, text_.data(), kSize);
    write_digits(to + kFractionAt, static_cast<std::uint32_t>(time - second_) / 1000, 6);
  }
  int offset_at(Nanos time) {
    follow(time);
    return offset_;
  }

 private:
  void follow(Nanos time) {
    if (time < second_ || time >= next_second_ || zone_ != zone_fingerprint()) [[unlikely]] {
      move_to(time);
    }
  }
  void move_to(Nanos time);

  std::optional<int> fixed_offset_;
  Nanos second_ = 0;
  Nanos next_second_ = 0;
  int offset_ = 0;
  std::uint16_t zone_ = 0;
  std::array<char, kSize> text_{};
};

}  // namespace logcore

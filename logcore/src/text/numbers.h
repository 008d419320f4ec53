// Numbers as text, exactly as fmt writes them.
#pragma once

#include <spdlog/fmt/compile.h>

#include <array>

#include "text/escape.h"

namespace logcore {

/// Room for any number that these write.
constexpr std::size_t kLongestNumber = 32;

/// As `{}` would. Returns the end.
template <class Number>
[[gnu::always_inline]] inline char* write_number(char* to, Number number) {
  return fmt::format_to(to, FMT_COMPILE("{}"), number);
}

template <class Number>
void append_number(Buffer& out, Number number) {
  out.advance_to(write_number(out.room(kLongestNumber), number));
}

/// Writes the last `count` decimal digits of `number`, with leading zeros.
inline void write_digits(char* to, std::uint32_t number, int count) {
  static constexpr auto kPairs = [] {
    std::array<char, 200> pairs{};
    for (std::size_t pair = 0; pair < 100; ++pair) {
      pairs[2 * pair] = static_cast<char>('0' + (pair / 10));
      pairs[(2 * pair) + 1] = static_cast<char>('0' + (pair % 10));
    }
    return pairs;
  }();
  for (; count >= 2; count -= 2, number /= 100) {
    std::memcpy(to + count - 2, &kPairs[std::size_t{2} * (number % 100)], 2);
  }
  if (count == 1) *to = static_cast<char>('0' + (number % 10));
}

/// As `{:.Nf}` would, for N up to 9.
void append_fixed(Buffer& out, double number, int precision);

/// Adds `.0` to the number that starts at `start` if it would read as an integer.
void keep_point(Buffer& out, std::size_t start);

/// Nanoseconds as microseconds, with three decimals.
char* write_microseconds(char* to, std::int64_t nanoseconds);

}  // namespace logcore

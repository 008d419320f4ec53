// Numbers as text, exactly as fmt writes them.
#pragma once

#include <logcore/fields.h>
#include <spdlog/fmt/compile.h>

#include <array>
#include <bit>

#include "text/escape.h"

namespace logcore {

/// Room for any number that these write.
constexpr std::size_t kLongestNumber = 32;

/// Room for a value that is a number, or text with no escapes.
inline std::size_t simple_size(Value::Kind kind, const Value& value) {
  return kLongestNumber + (kind == Value::Kind::text ? value.text.size : 0);
}

/// As `{}` would. Returns the end.
template <class Number>
[[gnu::always_inline]] inline char* write_number(char* to, Number number) {
  return fmt::format_to(to, FMT_COMPILE("{}"), number);
}

/// fmt takes a step for each digit; this spreads the nibbles over bytes, eight at a time.
inline char* write_number(char* to, const void* address) {
  const auto spell = [](char* place, std::uint64_t nibbles) {
    nibbles = ((nibbles << 16) | nibbles) & 0x0000ffff0000ffff;
    nibbles = ((nibbles << 8) | nibbles) & 0x00ff00ff00ff00ff;
    nibbles = ((nibbles << 4) | nibbles) & 0x0f0f0f0f0f0f0f0f;
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    const std::uint64_t letters = ((nibbles + (6 * kEachByte)) >> 4) & kEachByte;
    const std::uint64_t digits =
        __builtin_bswap64(nibbles + ('0' * kEachByte) + (letters * ('a' - '0' - 10)));
    std::memcpy(place, &digits, sizeof digits);
  };
  const auto number = reinterpret_cast<std::uint64_t>(address);
  const int leading_zeros = std::countl_zero(number | 1) / 4;
  const std::uint64_t from_first = number << (4 * leading_zeros);
  to[0] = '0';
  to[1] = 'x';
  spell(to + 2, from_first >> 32);
  spell(to + 10, from_first & UINT32_MAX);
  return to + 18 - leading_zeros;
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

#include "text/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>

namespace logcore {
namespace {

constexpr std::array<std::uint32_t, 10> kPowersOfTen{
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000};

inline char* write_parts(char* to, bool negative, std::uint64_t whole, std::uint32_t fraction,
                         int precision) {
  if (negative) *to++ = '-';
  if (whole < 10) {  // as most rates and short times are; fmt first counts the digits
    *to++ = static_cast<char>('0' + whole);
  } else {
    to = write_number(to, whole);
  }
  if (precision == 0) return to;
  *to++ = '.';
  write_digits(to, fraction, precision);
  return to + precision;
}

}  // namespace

// fmt takes longer over `{:.3f}` than we do over the rest of a record. A double is an integer over
// a power of two, so its decimals come exactly from one wide multiplication. The tests hold this
// equal to fmt.
void append_fixed(Buffer& out, double number, int precision) {
  __extension__ using Wide = unsigned __int128;
  constexpr int kFractionBits = 52;
  constexpr int kBias = 1023;
  const auto bits = std::bit_cast<std::uint64_t>(std::fabs(number));
  const int shift = kBias + kFractionBits - static_cast<int>(bits >> kFractionBits);
  if (shift <= 0) {  // 2^52 or more, infinite, or not a number
    fmt::format_to(std::back_inserter(out), "{:.{}f}", number, precision);
    return;
  }
  std::uint64_t whole = 0;
  std::uint32_t fraction = 0;
  constexpr int kRoundsToZero = 100;
  if (shift < kRoundsToZero) {
    const std::uint64_t one = std::uint64_t{1} << kFractionBits;
    const Wide significand = (bits & (one - 1)) | one;
    const Wide below_point = (Wide{1} << shift) - 1;
    const std::uint32_t scale = kPowersOfTen[static_cast<std::size_t>(precision)];
    const Wide scaled = (significand & below_point) * scale;
    whole = static_cast<std::uint64_t>(significand >> shift);
    fraction = static_cast<std::uint32_t>(scaled >> shift);
    const std::uint64_t odd = (precision == 0 ? whole : fraction) & 1;  // a tie goes to even
    fraction += static_cast<std::uint32_t>((scaled & below_point) + odd > (below_point / 2) + 1);
    if (fraction == scale) {
      ++whole;
      fraction = 0;
    }
  }
  out.advance_to(
      write_parts(out.room(kLongestNumber), std::signbit(number), whole, fraction, precision));
}

void keep_point(Buffer& out, std::size_t start) {
  const auto integral = [](char digit) { return digit == '-' || (digit >= '0' && digit <= '9'); };
  if (std::ranges::all_of(out.view().substr(start), integral)) out.append(".0");
}

char* write_microseconds(char* to, std::int64_t nanoseconds) {
  const auto bits = static_cast<std::uint64_t>(nanoseconds);
  const std::uint64_t size = nanoseconds < 0 ? 0 - bits : bits;
  return write_parts(to, nanoseconds < 0, size / 1000, static_cast<std::uint32_t>(size % 1000), 3);
}

}  // namespace logcore

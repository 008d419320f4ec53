// A hash for names that are looked up on each call. It is not stored anywhere.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace logcore {

/// Text of 4 to 16 bytes is its first and last word, so one wide multiplication mixes all of it.
/// std::hash is a call with a loop over the last bytes, and took a twentieth of an event.
[[gnu::always_inline]] inline std::uint64_t quick_hash(std::string_view text) {
  __extension__ using Wide = unsigned __int128;
  // The fractions of the golden ratio and of the root of 3: any irregular bits would do.
  constexpr std::uint64_t kFirst = 0x9e3779b97f4a7c15;
  constexpr std::uint64_t kLast = 0xbb67ae8584caa73b;
  const auto mix = [&](auto first) {
    auto last = first;
    std::memcpy(&first, text.data(), sizeof first);
    std::memcpy(&last, text.data() + text.size() - sizeof last, sizeof last);
    const Wide product = Wide{first ^ kFirst} * (last ^ kLast);
    return static_cast<std::uint64_t>(product ^ (product >> 64)) + (text.size() * kFirst);
  };
  if (text.size() < 4 || text.size() > 16) return std::hash<std::string_view>()(text);
  return text.size() < 8 ? mix(std::uint32_t{}) : mix(std::uint64_t{});
}

}  // namespace logcore

// Reversible escaping, so that no text can forge a record or drive a terminal. See docs/formats.md.
#pragma once

#include <logcore/detail/buffer.h>

#include <cstdint>

namespace logcore {

using detail::Buffer;
using detail::InlineBuffer;

enum class Escaping : std::uint8_t {
  column,       // of a text line
  json_string,  // between its quotes
  json_text,    // JSON made elsewhere: its quotes and backslashes stay
  terminal,     // for eyes only: backslashes stay, and new lines are indented
};

/// Whether `text` is printable ASCII with no quote or backslash, which every escaping leaves alone.
/// With `copy`, the same pass copies it there.
template <class Destination = std::nullptr_t>
[[gnu::always_inline]] inline bool is_plain(std::string_view text, Destination copy = nullptr) {
  using Bytes = signed char __attribute__((vector_size(16)));
  using Words = std::uint64_t __attribute__((vector_size(16)));
  const auto load = [&](std::size_t at, auto word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    if constexpr (!std::is_null_pointer_v<Destination>) std::memcpy(copy + at, &word, sizeof word);
    return word;
  };
  // Adding 1 makes DEL negative, like the bytes above it, so one comparison finds those and the
  // control characters.
  const auto special = [](Bytes bytes) {
    using Unsigned = unsigned char __attribute__((vector_size(16)));
    return Words((Bytes(Unsigned(bytes) + 1) <= ' ') | (bytes == '"') | (bytes == '\\'));
  };
  // Loads overlap at the end, so that no length needs a loop over single bytes.
  const std::size_t size = text.size();
  // The same test within one word: each sum leaves its answer in the top bit of every byte.
  const auto all_plain = [](std::uint64_t word) {
    constexpr std::uint64_t kEach = 0x0101010101010101;
    const std::uint64_t too_high = word | (word + kEach);
    const std::uint64_t not_control = word + ((0x80 - ' ') * kEach);
    const std::uint64_t not_quote = (word ^ ('"' * kEach)) + (0x7f * kEach);
    const std::uint64_t not_backslash = (word ^ ('\\' * kEach)) + (0x7f * kEach);
    return ((too_high | ~(not_control & not_quote & not_backslash)) & (0x80 * kEach)) == 0;
  };
  if (size < 4) {
    if (size == 0) return true;
    const auto byte = [&](std::size_t at) { return std::uint64_t{load(at, std::uint8_t{})}; };
    return all_plain((byte(0) * 0x0101010101010000) | (byte(size / 2) << 8) | byte(size - 1));
  }
  if (size <= 8) return all_plain((std::uint64_t{load(0, 0U)} << 32) | load(size - 4, 0U));
  Words found{};
  if (size < sizeof(Bytes)) {
    found = special(Bytes(Words{load(0, std::uint64_t{}), load(size - 8, std::uint64_t{})}));
  } else {
    const std::size_t last = size - sizeof(Bytes);
    for (std::size_t at = 0; at < last; at += sizeof(Bytes)) found |= special(load(at, Bytes{}));
    found |= special(load(last, Bytes{}));
  }
  return (found[0] | found[1]) == 0;
}

/// Patterns are refused for these bytes, so recovery can take them for damage.
constexpr bool is_never_in_a_line(unsigned char byte) { return byte < ' ' && byte != '\t'; }

void append_escaped_slowly(Buffer& out, std::string_view text, Escaping escaping);

[[gnu::always_inline]] inline void append_escaped(Buffer& out, std::string_view text,
                                                  Escaping escaping) {
  char* to = out.room(text.size());
  if (is_plain(text, to)) [[likely]] {
    out.advance_to(to + text.size());
  } else {
    append_escaped_slowly(out, text, escaping);
  }
}

/// Escapes what `out` holds from `start` on.
void escape_in_place(Buffer& out, std::size_t start, Escaping escaping);

/// The longest start of `text` within `size` bytes that does not cut a character in two.
std::string_view cut_to(std::string_view text, std::size_t size);

}  // namespace logcore

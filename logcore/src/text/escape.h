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
[[gnu::always_inline]] inline bool is_plain(std::string_view text) {
  using Bytes = signed char __attribute__((vector_size(16)));
  using Words = std::uint64_t __attribute__((vector_size(16)));
  const auto load = [&](std::size_t at, auto word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  };
  // Bytes above 0x7f are negative, so one comparison finds them and the control characters.
  const auto special = [](Bytes bytes) {
    return Words((bytes < ' ') | (bytes == '\x7f') | (bytes == '"') | (bytes == '\\'));
  };
  // Loads overlap at the end, so that no length needs a loop over single bytes.
  const std::size_t size = text.size();
  Words found{};
  if (size >= sizeof(Bytes)) {
    const std::size_t last = size - sizeof(Bytes);
    found = special(load(last, Bytes{}));
    for (std::size_t at = 0; at < last; at += sizeof(Bytes)) found |= special(load(at, Bytes{}));
  } else if (size >= 8) {
    found = special(Bytes(Words{load(0, std::uint64_t{}), load(size - 8, std::uint64_t{})}));
  } else if (size >= 4) {
    const std::uint64_t word = (std::uint64_t{load(0, 0U)} << 32) | load(size - 4, 0U);
    found = special(Bytes(Words{word, word}));
  } else if (size > 0) {
    const auto byte = [&](std::size_t at) { return std::uint64_t{load(at, std::uint8_t{})}; };
    const std::uint64_t word =
        (byte(0) * 0x0101010101010000) | (byte(size / 2) << 8) | byte(size - 1);
    found = special(Bytes(Words{word, word}));
  }
  return (found[0] | found[1]) == 0;
}

/// Patterns are refused for these bytes, so recovery can take them for damage.
constexpr bool is_never_in_a_line(unsigned char byte) { return byte < ' ' && byte != '\t'; }

void append_escaped_slowly(Buffer& out, std::string_view text, Escaping escaping);

[[gnu::always_inline]] inline void append_escaped(Buffer& out, std::string_view text,
                                                  Escaping escaping) {
  if (is_plain(text)) [[likely]] {
    out.append(text);
  } else {
    append_escaped_slowly(out, text, escaping);
  }
}

/// Escapes what `out` holds from `start` on.
void escape_in_place(Buffer& out, std::size_t start, Escaping escaping);

/// The longest start of `text` within `size` bytes that does not cut a character in two.
std::string_view cut_to(std::string_view text, std::size_t size);

}  // namespace logcore

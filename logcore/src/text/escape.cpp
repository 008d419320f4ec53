#include "text/escape.h"

#include <spdlog/fmt/fmt.h>

#include <iterator>

namespace logcore {
namespace {

/// JSON has no way to write a byte that is not UTF-8, and strict parsers refuse lone surrogates. So
/// byte b becomes the private character kByteCharacters + b.
constexpr char32_t kByteCharacters = 0x10fe00;

constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) >> 6) == 2; }

struct Character {
  char32_t code;
  std::size_t size;
  bool valid;  // otherwise `code` is one stray byte
};

[[gnu::always_inline]] inline Character decode(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto bits = [&](std::size_t index) { return static_cast<char32_t>(text[index] & 0x3f); };
  const auto continues = [&](std::size_t index) {
    return index < text.size() && is_continuation(text[index]);
  };
  if (lead < 0x80) return {lead, 1, true};
  if (lead >= 0xc2 && continues(1)) {
    if (lead < 0xe0) return {((lead & 0x1fU) << 6) | bits(1), 2, true};
    if (lead < 0xf0 && continues(2)) {
      const char32_t code = ((lead & 0x0fU) << 12) | (bits(1) << 6) | bits(2);
      if (code >= 0x800 && (code < 0xd800 || code > 0xdfff)) return {code, 3, true};
    } else if (lead < 0xf8 && continues(2) && continues(3)) {
      const char32_t code = ((lead & 0x07U) << 18) | (bits(1) << 12) | (bits(2) << 6) | bits(3);
      // The characters that stand for bytes are written as their own bytes, to stay reversible.
      const bool reserved = code >= kByteCharacters + 0x80 && code <= kByteCharacters + 0xff;
      if (code >= 0x10000 && code <= 0x10ffff && !reserved) return {code, 4, true};
    }
  }
  return {lead, 1, false};
}

constexpr bool is_json(Escaping escaping) {
  return escaping == Escaping::json_string || escaping == Escaping::json_text;
}

constexpr bool needs_escape(const Character& character, Escaping escaping) {
  const char32_t code = character.code;
  if (code >= 0xa0) {  // line separators, and the overrides that reorder what a reader sees
    return !character.valid || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
  }
  if (code == '"') return escaping == Escaping::json_string;
  if (code == '\\') return escaping == Escaping::json_string || escaping == Escaping::column;
  return code < ' ' || code >= 0x7f;
}

/// The length of the start of `text` that needs no escape.
std::size_t safe_length(std::string_view text, Escaping escaping) {
  constexpr std::size_t kStride = 16;
  std::size_t at = 0;
  while (at < text.size()) {
    const std::string_view stride = text.substr(at, kStride);
    const std::size_t end = at + stride.size();
    if (is_plain(stride)) at = end;
    while (at < end) {
      const Character character = decode({text.data() + at, text.size() - at});
      if (needs_escape(character, escaping)) return at;
      at += character.size;
    }
  }
  return at;
}

void append_escape(Buffer& out, const Character& character, Escaping escaping) {
  const auto code = static_cast<std::uint32_t>(character.code);
  if (escaping == Escaping::terminal && (code == '\n' || code == '\t')) {
    out.append(code == '\n' ? "\n    " : "    ");
  } else if (escaping == Escaping::json_text && (code == '\n' || code == '\r' || code == '\t')) {
    out.push_back(' ');  // valid JSON has these only between its tokens
  } else if (code == '\n') {
    out.append("\\n");
  } else if (code == '\r') {
    out.append("\\r");
  } else if (code == '\t') {
    out.append("\\t");
  } else if (code == '"' || code == '\\') {
    out.append(code == '"' ? "\\\"" : "\\\\");
  } else if (!is_json(escaping) && (!character.valid || code < 0x80)) {
    fmt::format_to(std::back_inserter(out), "\\x{:02x}", code);
  } else if (character.valid) {
    fmt::format_to(std::back_inserter(out), "\\u{:04x}", code);
  } else {
    fmt::format_to(std::back_inserter(out), "\\udbff\\ude{:02x}", code);
  }
}

}  // namespace

void append_escaped_slowly(Buffer& out, std::string_view text, Escaping escaping) {
  while (true) {
    const std::size_t safe = safe_length(text, escaping);
    out.append(text.substr(0, safe));
    if (safe == text.size()) return;
    const Character character = decode(text.substr(safe));
    append_escape(out, character, escaping);
    text.remove_prefix(safe + character.size);
  }
}

void escape_in_place(Buffer& out, std::size_t start, Escaping escaping) {
  const std::string_view text(out.data() + start, out.size() - start);
  if (is_plain(text)) [[likely]]
    return;
  const std::size_t safe = safe_length(text, escaping);
  if (safe == text.size()) return;
  InlineBuffer<512> rest;
  rest.append(text.substr(safe));
  out.shrink_to(start + safe);
  append_escaped_slowly(out, rest.view(), escaping);
}

std::string_view cut_to(std::string_view text, std::size_t size) {
  if (text.size() <= size) return text;
  for (int back = 0; back < 3 && size > 0 && is_continuation(text[size]); ++back) --size;
  return text.substr(0, size);
}

}  // namespace logcore

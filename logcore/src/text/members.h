// Fields as the members of a JSON object.
#pragma once

#include <utility>

#include "text/numbers.h"

namespace logcore {

void append_json_string(Buffer& out, std::string_view text);
/// For a value that `write_simple` refuses.
void append_other(Buffer& out, const Value& value);

/// Null if the text needs escaping.
[[gnu::always_inline]] inline char* write_quoted(char* to, std::string_view text) {
  if (!is_plain(text, to + 1)) [[unlikely]]
    return nullptr;
  to[0] = '"';
  to[text.size() + 1] = '"';
  return to + text.size() + 2;
}

/// Writes the kinds that most fields have, within `simple_size`. Null for any other value.
[[gnu::always_inline]] inline char* write_simple(char* to, Value::Kind kind, const Value& value) {
  using enum Value::Kind;
  if (kind == text) return write_quoted(to, {value.text.data, value.text.size});
  if (kind == integer) return write_number(to, value.integer);
  if (kind == natural) return write_number(to, value.natural);
  if (kind == duration) return write_microseconds(to, value.integer);
  if (kind != pointer) return nullptr;
  *to = '"';
  to = write_number(to + 1, value.pointer);
  *to = '"';
  return to + 1;
}

struct Member {
  std::size_t key_size;
  char* end;  // with room for one more byte
};

/// Writes `"name":value`, but leaves `out` to be advanced: going through its pointers for each
/// piece is slow. `kind` is the value's, given apart so that it can be a constant.
[[gnu::always_inline]] inline Member write_member(Buffer& out, std::string_view name,
                                                  Value::Kind kind, const Value& value) {
  const std::size_t after_key = 2 + simple_size(kind, value);
  std::size_t key_size = name.size() + 2;
  char* to = write_quoted(out.room(key_size + after_key), name);
  if (to == nullptr) [[unlikely]] {
    const std::size_t start = out.size();
    append_json_string(out, name);
    key_size = out.size() - start;
    to = out.room(after_key);
  }
  *to++ = ':';
  if (char* end = write_simple(to, kind, value)) [[likely]]
    return {key_size, end};
  out.advance_to(to);
  append_other(out, value);
  return {key_size, out.room(1)};
}

/// Appends a member and what follows it: a comma, or the object's closing brace.
[[gnu::always_inline]] inline void append_member(Buffer& out, std::string_view name,
                                                 Value::Kind kind, const Value& value, bool last) {
  char* end = write_member(out, name, kind, value).end;
  *end = last ? '}' : ',';
  out.advance_to(end + 1);
}

/// Items are each followed by a comma, so the last comma gives way to the bracket.
inline void close_with(Buffer& out, char bracket) {
  if (out.view().back() == ',') out.shrink_to(out.size() - 1);
  out.push_back(bracket);
}

/// Appends one or more fields, and closes their object.
using MembersWriter = void (*)(Buffer& out, Span<Field> fields);
void append_members(Buffer& out, Span<Field> fields);

struct KnownField {
  std::string_view name;
  Value::Kind kind;
};

/// A MembersWriter for the built-in records that come by the million. Their fields are the first
/// few of `Known`, so the compiler checks the names and picks each value's code beforehand.
template <const auto& Known>
void append_known_members(Buffer& out, Span<Field> fields) {
#pragma GCC unroll 8
  for (std::size_t index = 0; index < Known.size(); ++index) {
    const bool last = index + 1 == fields.size();
    append_member(out, Known[index].name, Known[index].kind, fields[index].value, last);
    if (last) return;
  }
}

/// The fields that `Known` names, with these values.
template <const auto& Known, class... Values>
[[gnu::always_inline]] inline auto known_fields(const Values&... values) {
  static_assert(sizeof...(values) == Known.size());
  std::size_t index = 0;
  return std::array{field(Known[index++].name, values)...};
}

}  // namespace logcore

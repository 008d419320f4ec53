#include "text/json.h"

#include <algorithm>
#include <cmath>

#include "text/numbers.h"

namespace logcore {
namespace {

using Kind = Value::Kind;

struct PackedSizes {
  std::uint32_t key;  // with its quotes
  std::uint32_t whole;
};

struct PackedField {
  std::string_view key;
  std::string_view whole;

  std::string_view name() const { return key.substr(1, key.size() - 2); }
  std::string_view value() const { return whole.substr(key.size() + 1); }
};

PackedField take_field(std::string_view& packed) {
  PackedSizes sizes{};
  std::memcpy(&sizes, packed.data(), sizeof sizes);
  const char* start = packed.data() + sizeof sizes;
  packed.remove_prefix(sizeof sizes + sizes.whole);
  return {{start, sizes.key}, {start, sizes.whole}};
}

[[gnu::always_inline]] inline char* write_quoted(char* to, std::string_view text) {
  to[0] = '"';
  detail::copy_bytes(to + 1, text.data(), text.size());
  to[text.size() + 1] = '"';
  return to + text.size() + 2;
}

void append_json_string(Buffer& out, std::string_view text) {
  out.push_back('"');
  append_escaped_slowly(out, text, Escaping::json_string);
  out.push_back('"');
}

/// Writes the kinds that most fields have, with no escapes and at most kLongestNumber bytes more
/// than their text. Null for any other value.
[[gnu::always_inline]] inline char* write_simple(char* to, const Value& value) {
  if (value.kind == Kind::integer) return write_number(to, value.integer);
  if (value.kind == Kind::natural) return write_number(to, value.natural);
  if (value.kind == Kind::duration) return write_microseconds(to, value.integer);
  if (value.kind == Kind::pointer) {
    *to = '"';
    to = write_number(to + 1, value.pointer);
    *to = '"';
    return to + 1;
  }
  if (value.kind != Kind::text || !is_plain({value.text.data, value.text.size})) return nullptr;
  return write_quoted(to, {value.text.data, value.text.size});
}

inline std::size_t simple_size(const Value& value) {
  return kLongestNumber + (value.kind == Kind::text ? value.text.size : 0);
}

void append_other(Buffer& out, const Value& value);

/// `"name":value`, where `name` is escaped already. Returns the end, which has room for a comma and
/// which `out` has not been advanced to: going through its pointers for each piece is slow.
[[gnu::always_inline]] inline char* write_member(Buffer& out, std::string_view name,
                                                 const Value& value) {
  char* to = write_quoted(out.room(name.size() + 4 + simple_size(value)), name);
  *to++ = ':';
  if (char* end = write_simple(to, value)) [[likely]]
    return end;
  out.advance_to(to);
  append_other(out, value);
  return out.room(1);
}

[[gnu::always_inline]] inline void pack_field(Buffer& out, std::string_view name,
                                              const Value& value) {
  const std::size_t sizes_at = out.size();
  out.advance_to(out.room(sizeof(PackedSizes)) + sizeof(PackedSizes));
  out.advance_to(write_member(out, name, value));
  const std::size_t whole = out.size() - sizes_at - sizeof(PackedSizes);
  if (whole > UINT32_MAX) throw std::length_error("a field is larger than 4 GiB");
  const PackedSizes sizes{static_cast<std::uint32_t>(name.size() + 2),
                          static_cast<std::uint32_t>(whole)};
  std::memcpy(out.data() + sizes_at, &sizes, sizeof sizes);
}

std::string escaped_name(std::string_view name) {
  InlineBuffer<64> escaped;
  append_escaped(escaped, name, Escaping::json_string);
  return std::string(escaped.view());
}

[[gnu::noinline]] char* write_oddly_named(Buffer& out, const Field& field) {
  return write_member(out, escaped_name(field.name), field.value);
}

/// Names of one length nearly always differ at an end, which saves calling memcmp.
inline bool same(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         (left.empty() ||
          (left.back() == right.back() && left.front() == right.front() && left == right));
}

bool has_name(Span<Field> fields, std::string_view name) {
  const bool plain = is_plain(name);
  return std::ranges::any_of(fields, [&](const Field& field) {
    return plain ? same(field.name, name) : escaped_name(field.name) == name;
  });
}

void append_real(Buffer& out, const Value& value) {
  const std::size_t start = out.size();
  if (std::isnan(value.real)) {
    out.append("\"NaN\"");
  } else if (std::isinf(value.real)) {
    out.append(value.real > 0 ? "\"Infinity\"" : "\"-Infinity\"");
  } else if (value.kind == Kind::float32) {
    append_number(out, static_cast<float>(value.real));
  } else {
    append_number(out, value.real);
  }
  keep_point(out, start);
}

/// Items are each followed by a comma, so the last comma gives way to the bracket.
void close_with(Buffer& out, char bracket) {
  if (out.view().back() == ',') out.shrink_to(out.size() - 1);
  out.push_back(bracket);
}

void append_other(Buffer& out, const Value& value) {
  switch (value.kind) {
    case Kind::null:
      return out.append("null");
    case Kind::boolean:
      return out.append(value.natural != 0 ? "true" : "false");
    case Kind::character: {
      const auto letter = static_cast<char>(value.natural);
      return append_json_string(out, {&letter, 1});
    }
    case Kind::float32:
    case Kind::float64:
    case Kind::decimal:
      return append_real(out, value);
    case Kind::text:
      return append_json_string(out, {value.text.data, value.text.size});
    case Kind::json:
      return append_escaped(out, {value.text.data, value.text.size}, Escaping::json_text);
    case Kind::list:
      out.push_back('[');
      value.list.append_items(value.list.items, out);
      return close_with(out, ']');
    default:
      return;
  }
}

}  // namespace

void detail::append_list_item(Buffer& out, const Value& item) {
  if (char* end = write_simple(out.room(simple_size(item)), item)) {
    out.advance_to(end);
  } else {
    append_other(out, item);
  }
  out.push_back(',');
}

void pack_fields(Buffer& out, Span<Field> fields) {
  for (const Field& field : fields) {
    if (is_plain(field.name)) [[likely]] {
      pack_field(out, field.name, field.value);
    } else {
      pack_field(out, escaped_name(field.name), field.value);
    }
  }
}

void pack_within(Buffer& out, std::string_view packed, std::size_t budget) {
  const std::size_t limit = out.size() + budget;
  while (!packed.empty() && out.size() < limit) {
    const char* start = packed.data();
    const PackedField field = take_field(packed);
    // Half of what is left, so that the fields after a huge one survive too.
    const std::size_t share = (limit - out.size()) / 2;
    if (field.whole.size() <= share) {
      out.append({start, packed.data()});
    } else if (field.key.size() < share / 2) {
      const std::string cut = std::string(cut_to(field.value(), share / 4)) + "...";
      pack_field(out, field.name(), to_value(cut));
    }
  }
}

bool has_field(std::string_view packed, std::string_view escaped_name) {
  while (!packed.empty()) {
    if (same(take_field(packed).name(), escaped_name)) return true;
  }
  return false;
}

bool is_packed(std::string_view packed) {
  while (packed.size() >= sizeof(PackedSizes)) {
    PackedSizes sizes{};
    std::memcpy(&sizes, packed.data(), sizeof sizes);
    if (sizes.key < 2 || sizes.whole <= sizes.key || sizes.whole > packed.size() - sizeof sizes) {
      return false;
    }
    const auto is_control = [](unsigned char byte) { return byte < ' '; };
    if (std::ranges::any_of(take_field(packed).whole, is_control)) return false;
  }
  return packed.empty();
}

void append_object(Buffer& out, std::string_view packed, Span<Field> fields, bool keep_shadowed) {
  out.push_back('{');
  while (!packed.empty()) {
    const PackedField field = take_field(packed);
    if (!packed.empty() && has_field(packed, field.name())) continue;
    if (!has_name(fields, field.name())) {
      out.append(field.whole);
    } else if (keep_shadowed) {
      out.append(field.key.substr(0, field.key.size() - 1));
      out.append("_\":");
      out.append(field.value());
    } else {
      continue;
    }
    out.push_back(',');
  }
  for (const Field& field : fields) {
    char* end = is_plain(field.name) ? write_member(out, field.name, field.value)
                                     : write_oddly_named(out, field);
    *end = ',';
    out.advance_to(end + 1);
  }
  close_with(out, '}');
}

void BoundFields::add(Span<Field> fields) {
  InlineBuffer<512> merged;
  for (std::string_view rest = packed_; !rest.empty();) {
    const char* start = rest.data();
    if (!has_name(fields, take_field(rest).name())) merged.append({start, rest.data()});
  }
  pack_fields(merged, fields);
  packed_ = merged.view();
}

}  // namespace logcore

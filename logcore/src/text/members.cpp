#include "text/members.h"

#include <cmath>

namespace logcore {
namespace {

using Kind = Value::Kind;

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

}  // namespace

void append_json_string(Buffer& out, std::string_view text) {
  out.push_back('"');
  append_escaped_slowly(out, text, Escaping::json_string);
  out.push_back('"');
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

void detail::append_list_item(Buffer& out, const Value& item) {
  if (char* end = write_simple(out.room(simple_size(item.kind, item)), item.kind, item)) {
    out.advance_to(end);
  } else {
    append_other(out, item);
  }
  out.push_back(',');
}

void append_members(Buffer& out, Span<Field> fields) {
  for (const Field& field : fields) {
    append_member(out, field.name, field.value.kind, field.value, &field + 1 == fields.end());
  }
}

}  // namespace logcore

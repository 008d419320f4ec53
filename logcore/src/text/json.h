// Fields as strict JSON, and the packed form in which encoded fields are kept.
//
// Packed fields are, for each: the sizes of its key and of the whole, as two uint32, then
// `"name":value`. Packed strings can be joined; where a name repeats, the last one counts.
#pragma once

#include <logcore/fields.h>

#include "text/members.h"

namespace logcore {

void pack_fields(Buffer& out, Span<Field> fields);

/// Appends packed fields until about `budget` bytes are used. One that does not fit becomes a
/// string holding the start of its JSON.
void pack_within(Buffer& out, std::string_view packed, std::size_t budget);

bool has_field(std::string_view packed, std::string_view escaped_name);

/// Whether bytes from a journal are well-formed packed fields that are safe in a line.
bool is_packed(std::string_view packed);

/// Appends one JSON object: `packed`, then `fields`. With `keep_shadowed`, a packed field whose
/// name is also in `fields` gets a trailing underscore instead of giving way.
void append_object(Buffer& out, std::string_view packed, Span<Field> fields, bool keep_shadowed,
                   MembersWriter members = append_members);

inline Value json_value(std::string_view json) {
  Value value = to_value(json);
  value.kind = Value::Kind::json;
  return value;
}

}  // namespace logcore

#include "text/json.h"

#include <algorithm>

#include "text/members.h"

namespace logcore {
namespace {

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

/// Fills in the sizes before a field that `write` appends; that returns the size of its key.
template <class Write>
[[gnu::always_inline]] inline void pack(Buffer& out, Write write) {
  const std::size_t sizes_at = out.size();
  out.advance_to(out.room(sizeof(PackedSizes)) + sizeof(PackedSizes));
  const std::size_t key = write();
  const std::size_t whole = out.size() - sizes_at - sizeof(PackedSizes);
  if (whole > UINT32_MAX) throw std::length_error("a field is larger than 4 GiB");
  const PackedSizes sizes{static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(whole)};
  std::memcpy(out.data() + sizes_at, &sizes, sizeof sizes);
}

std::string escaped_name(std::string_view name) {
  InlineBuffer<64> escaped;
  append_escaped(escaped, name, Escaping::json_string);
  return std::string(escaped.view());
}

/// Names of one length nearly always differ at an end, which saves calling memcmp.
inline bool same(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         (left.empty() ||
          (left.back() == right.back() && left.front() == right.front() && left == right));
}

[[gnu::noinline]] bool has_odd_name(Span<Field> fields, std::string_view name) {
  return std::ranges::any_of(fields,
                             [&](const Field& it) { return escaped_name(it.name) == name; });
}

/// `name` is escaped.
[[gnu::always_inline]] inline bool has_name(Span<Field> fields, std::string_view name) {
  if (!is_plain(name)) [[unlikely]]
    return has_odd_name(fields, name);
  for (const Field& field : fields) {
    if (same(field.name, name)) return true;
  }
  return false;
}

}  // namespace

void pack_fields(Buffer& out, Span<Field> fields) {
  for (const Field& field : fields) {
    pack(out, [&] {
      const Member member = write_member(out, field.name, field.value.kind, field.value);
      out.advance_to(member.end);
      return member.key_size;
    });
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
      pack(out, [&] {
        out.append(field.whole.substr(0, field.key.size() + 1));
        append_json_string(out, std::string(cut_to(field.value(), share / 4)) + "...");
        return field.key.size();
      });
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

void append_object(Buffer& out, std::string_view packed, Span<Field> fields, bool keep_shadowed,
                   MembersWriter members) {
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
  if (fields.empty()) return close_with(out, '}');
  members(out, fields);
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

// A label names a scope, an event or a step, in bytes that can lie in a journal: a LabelHead, the
// sub-component, the name, then packed fields to its end.
#pragma once

#include <optional>

#include "text/json.h"
#include "text/record.h"

namespace logcore {

struct LabelHead {
  std::uint32_t component;
  std::uint32_t sub_size;
  std::uint32_t name_size;
};

/// Stores a struct that has no padding. Building it first and copying that would stall the
/// processor.
template <class... Members>
[[gnu::always_inline]] inline char* store_members(char* to, Members... members) {
  ((to = static_cast<char*>(std::memcpy(to, &members, sizeof members)) + sizeof members), ...);
  return to;
}

/// The fields are appended after this.
[[gnu::always_inline]] inline void begin_label(Buffer& out, const Origin& origin,
                                               std::string_view name) {
  char* to = out.room(sizeof(LabelHead) + origin.sub.size() + name.size());
  to = store_members(to, static_cast<std::uint32_t>(origin.component),
                     static_cast<std::uint32_t>(origin.sub.size()),
                     static_cast<std::uint32_t>(name.size()));
  detail::copy_bytes(to, origin.sub.data(), origin.sub.size());
  detail::copy_bytes(to + origin.sub.size(), name.data(), name.size());
  out.advance_to(to + origin.sub.size() + name.size());
}

struct Label {
  Origin origin;
  std::string_view name;
  std::string_view fields;

  /// Of bytes that this process made.
  static Label of(std::string_view bytes) {
    LabelHead head{};
    std::memcpy(&head, bytes.data(), sizeof head);
    const char* sub = bytes.data() + sizeof head;
    const char* name = sub + head.sub_size;
    return {{static_cast<Component>(head.component), {sub, head.sub_size}},
            {name, head.name_size},
            {name + head.name_size, bytes.data() + bytes.size()}};
  }
  /// Of bytes that may be damaged or changing.
  static std::optional<Label> checked(std::string_view bytes);

  /// Appends a label of about `size` bytes at most.
  void append_shortened(Buffer& out, std::size_t size) const;
};

}  // namespace logcore

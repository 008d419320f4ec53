#include "inflight/label.h"

#include "text/names.h"

namespace logcore {

std::optional<Label> Label::checked(std::string_view bytes) {
  LabelHead head{};
  if (bytes.size() < sizeof head) return std::nullopt;
  std::memcpy(&head, bytes.data(), sizeof head);
  if (head.component >= kComponentNames.size() ||
      std::uint64_t{head.sub_size} + head.name_size > bytes.size() - sizeof head) {
    return std::nullopt;
  }
  Label label = of(bytes);
  if (!is_packed(label.fields)) label.fields = {};
  return label;
}

void Label::append_shortened(Buffer& out, std::size_t size) const {
  const std::size_t start = out.size();
  begin_label(out, {origin.component, cut_to(origin.sub, size / 8)}, cut_to(name, size / 4));
  pack_within(out, fields, size - (out.size() - start));
}

}  // namespace logcore

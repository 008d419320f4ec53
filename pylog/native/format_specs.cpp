#include "format_specs.h"

#include <algorithm>
#include <cmath>

namespace pylog {
namespace {

using Kind = logcore::Value::Kind;

class Spec {
 public:
  explicit Spec(std::string_view text) : rest_(text) {}

  bool take(std::string_view any_of) {
    const bool found = !rest_.empty() && std::ranges::count(any_of, rest_.front()) > 0;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }
  /// Up to two digits, which no limit of either library is near.
  bool take_number() {
    if (!take("123456789")) return false;
    take("0123456789");
    return true;
  }
  bool is_done() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

/// fmt pads to columns on a screen, and Python to characters.
bool is_ascii(const logcore::Value::Characters& text) {
  return std::all_of(text.data, text.data + text.size, [](unsigned char it) { return it < 0x80; });
}

bool agree_on_spec(Spec spec, const logcore::Value& value) {
  const bool aligned = spec.take("<>^");
  if (value.kind == Kind::text) {
    const bool padded = spec.take_number();
    spec.take("s");
    return spec.is_done() && (!padded || is_ascii(value.text));
  }
  spec.take("+ ");
  if (value.kind == Kind::integer) spec.take("#");
  if (!aligned) spec.take("0");  // with an alignment, only Python pads with it
  spec.take_number();
  if (value.kind == Kind::integer) {
    spec.take("dxXb");
    return spec.is_done();
  }
  if (spec.take(".") && !spec.take("0") && !spec.take_number()) return false;
  return spec.take("efg") && spec.is_done() && std::isfinite(value.real);
}

}  // namespace

bool fmt_agrees_on(std::string_view format, logcore::Span<logcore::Value> values) {
  const auto is_brace = [](char letter) { return letter == '{' || letter == '}'; };
  const auto* next_value = values.begin();
  const char* end = format.end();
  for (const char* open = std::find_if(format.begin(), end, is_brace); open != end;) {
    const char* close = std::find_if(open + 1, end, is_brace);
    if (close == end) return false;
    if (close != open + 1 || *close != *open) {  // a doubled brace is a brace in both
      const std::string_view inside(open + 1, close);
      if (*open != '{' || *close != '}' || next_value == values.end()) return false;
      if (!inside.empty() && inside.front() != ':') return false;
      if (!agree_on_spec(Spec(inside.substr(inside.empty() ? 0 : 1)), *next_value++)) return false;
    }
    open = std::find_if(close + 1, end, is_brace);
  }
  return true;
}

}  // namespace pylog

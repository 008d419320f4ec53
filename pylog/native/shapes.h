// Shapes in a message. repr takes five times as long over one as we do over the rest of a record;
// a property test holds the two equal.
#pragma once

#include <Python.h>

#include <array>
#include <charconv>
#include <optional>
#include <string_view>

namespace pylog {

/// Holds the text of one message's shapes.
class ShapeTexts {
 public:
  /// As str() gives a tuple or list of integers. Empty for anything else, or if it is too long.
  [[gnu::noinline]] std::optional<std::string_view> add(PyObject* object) {
    const bool tuple = PyTuple_CheckExact(object);
    if (!tuple && !PyList_CheckExact(object)) return std::nullopt;
    const auto count = static_cast<std::size_t>(PySequence_Fast_GET_SIZE(object));
    if ((count + 1) * kLongestItem > text_.size() - used_) return std::nullopt;

    char* const start = &text_[used_];
    char* to = start;
    *to++ = tuple ? '(' : '[';
    for (std::size_t index = 0; index < count; ++index) {
      PyObject* item = PySequence_Fast_ITEMS(object)[index];
      if (!PyLong_CheckExact(item)) return std::nullopt;
      int overflow = 0;
      const long long number = PyLong_AsLongLongAndOverflow(item, &overflow);
      if (overflow != 0) return std::nullopt;
      if (index > 0) *to++ = ' ';
      to = std::to_chars(to, to + kLongestItem, number).ptr;
      if (index + 1 < count || (tuple && count == 1)) *to++ = ',';
    }
    *to++ = tuple ? ')' : ']';
    used_ += static_cast<std::size_t>(to - start);
    return std::string_view(start, to);
  }

 private:
  static constexpr std::size_t kLongestItem = sizeof " -9223372036854775808,";

  std::array<char, 512> text_;
  std::size_t used_ = 0;
};

}  // namespace pylog

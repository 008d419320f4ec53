// Describes an operator's tensors, never their values, and without calling into a subclass.
#pragma once

#include <ATen/core/ivalue.h>
#include <logcore/fields.h>

#include <algorithm>
#include <charconv>

#include "device_name.h"

namespace pylog::torch_hook {

inline std::string_view short_name(c10::ScalarType type) {
  using enum c10::ScalarType;
  static constexpr std::pair<c10::ScalarType, std::string_view> kNames[]{
      {Float, "f32"},  {Long, "i64"},         {BFloat16, "bf16"},     {Half, "f16"},
      {Bool, "bool"},  {Double, "f64"},       {Int, "i32"},           {Short, "i16"},
      {Char, "i8"},    {Byte, "u8"},          {UInt16, "u16"},        {UInt32, "u32"},
      {UInt64, "u64"}, {ComplexFloat, "c64"}, {ComplexDouble, "c128"}};
  for (const auto& [known, name] : kNames) {
    if (known == type) return name;
  }
  return c10::toString(type);
}

/// Tensors as `"f32[2,3]"` and lists of them as nested arrays. Other arguments are left out: a
/// number may have come out of a tensor.
class Inputs {
 public:
  explicit Inputs(c10::ArrayRef<const c10::IValue> arguments) { append_items(arguments); }

  /// Borrows this object. The text needs no escaping, so it is copied as it stands.
  logcore::Value json() const {
    logcore::Value value;
    value.kind = logcore::Value::Kind::list;
    value.list = {this, [](const void* self, logcore::detail::Buffer& out) {
                    out.append(static_cast<const Inputs*>(self)->text_.view());
                  }};
    return value;
  }
  /// The first device named that is not the CPU, whose scalars may join any operator.
  c10::Device device() const { return device_; }

 private:
  static constexpr std::size_t kLongestList = 1024;
  static constexpr std::size_t kLongestNumber = 20;

  /// `device()` asks Python on some subclasses; the stored device is protected.
  struct StoredDevice : c10::TensorImpl {
    static c10::Device of(const c10::TensorImpl& tensor) {
      return (tensor.*&StoredDevice::device_opt_).value_or(c10::kCPU);
    }
  };

  /// A comma follows each item, as logcore expects of a list.
  template <class List>
  void append_items(const List& items) {
    const std::size_t shown = std::min(items.size(), kLongestList);
    for (std::size_t index = 0; index < shown; ++index) append(items[index]);
    if (shown < items.size()) {
      text_.append("\"+" + std::to_string(items.size() - shown) + " more\",");
    }
  }

  void append(const c10::IValue& argument) {
    if (argument.isTensor()) {
      if (argument.toTensor().defined()) append(*argument.toTensor().unsafeGetTensorImpl());
    } else if (argument.isDevice()) {
      note(argument.toDevice());
    } else if (holds_tensors(argument)) {
      text_.push_back('[');
      append_items(argument.toListRef());
      close_list();
      text_.push_back(',');
    }
  }

  void append(const c10::TensorImpl& tensor) {
    note(StoredDevice::of(tensor));
    const std::string_view type = short_name(tensor.dtype().toScalarType());
    const bool known = !tensor.has_symbolic_sizes_strides() && !tensor.is_nested();
    const c10::IntArrayRef sizes = known ? tensor.sizes_default() : c10::IntArrayRef();
    char* to = text_.room(type.size() + sizeof "\"[?]\"," + (sizes.size() * (kLongestNumber + 1)));
    *to++ = '"';
    logcore::detail::copy_bytes(to, type.data(), type.size());
    to += type.size();
    *to++ = '[';
    if (!known) *to++ = '?';
    for (const std::int64_t& size : sizes) {
      if (&size != sizes.data()) *to++ = ',';
      to = std::to_chars(to, to + kLongestNumber, size).ptr;
    }
    text_.advance_to(std::ranges::copy(std::string_view("]\","), to).out);
  }

  /// Lists are of one type, in which None may stand for a tensor.
  static bool holds_tensors(const c10::IValue& argument) {
    if (!argument.isList()) return false;
    for (const c10::IValue& item : argument.toListRef()) {
      if (!item.isNone()) return item.isTensor() || holds_tensors(item);
    }
    return false;
  }

  void close_list() {
    if (text_.view().back() == ',') text_.shrink_to(text_.size() - 1);
    text_.push_back(']');
  }

  void note(c10::Device device) {
    if (device_.is_cpu()) device_ = device;
  }

  logcore::detail::InlineBuffer<256> text_;
  c10::Device device_{c10::kCPU};
};

}  // namespace pylog::torch_hook

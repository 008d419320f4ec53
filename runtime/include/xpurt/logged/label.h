// What the records of one launch have in common. Header-only; needs logcore alone.
#pragma once

#include <logcore/scope.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <string>
#include <vector>

namespace xpurt::logged {

/// Inputs as the log names them: `f32[1,3,224,224]`. A usual operator's need no allocation, which
/// would cost more than the rest of its record.
class InputNames {
 public:
  InputNames() = default;
  InputNames(const InputNames& other) { text_.append(other.text()); }
  InputNames& operator=(const InputNames&) = delete;

  void add(const std::vector<std::int64_t>& shape, std::string_view dtype) {
    constexpr std::size_t kLongestNumber = 20;
    if (text_.size() > 0) text_.append(kSeparator);
    text_.append(dtype);
    text_.push_back('[');
    for (const std::int64_t& extent : shape) {
      if (&extent != shape.data()) text_.push_back(',');
      char* to = text_.room(kLongestNumber);
      text_.advance_to(std::to_chars(to, to + kLongestNumber, extent).ptr);
    }
    text_.push_back(']');
  }

  /// With commas between them.
  std::string_view text() const noexcept { return text_.view(); }

  /// A list, which borrows this object.
  logcore::Value value() const noexcept {
    logcore::Value list;
    list.kind = logcore::Value::Kind::list;
    list.list = {this, append_items};
    return list;
  }

 private:
  static constexpr std::string_view kSeparator = ", ";

  static void append_items(const void* self, logcore::detail::Buffer& out) {
    for (std::string_view rest = static_cast<const InputNames*>(self)->text(); !rest.empty();) {
      const std::string_view name = rest.substr(0, rest.find(']') + 1);
      logcore::detail::append_list_item(out, logcore::to_value(name));
      rest.remove_prefix(std::min(rest.size(), name.size() + kSeparator.size()));
    }
  }

  logcore::detail::InlineBuffer<96> text_;
};

/// Names a launch, also after the call that made it has returned.
struct Label {
  const char* library;  // the sub-component of OPS
  std::string name;
  InputNames inputs;  // left empty while nothing is logged
  const char* device;
  const char* stream;  // null for a queue that has no label
};

/// The given fields, after the label's `inputs`, `device` and `stream`. It borrows them all.
class LabelFields {
 public:
  template <class... More>
  explicit LabelFields(const Label& label, const More&... more) noexcept {
    static_assert(sizeof...(More) + 3 <= kMostFields);
    add(logcore::field("inputs", label.inputs.value()));
    add(logcore::field("device", label.device));
    if (label.stream != nullptr) add(logcore::field("stream", label.stream));
    (add(more), ...);
  }
  operator logcore::Span<logcore::Field>() const noexcept { return {fields_.data(), count_}; }

 private:
  static constexpr std::size_t kMostFields = 8;
  void add(const logcore::Field& field) noexcept { fields_[count_++] = field; }

  std::array<logcore::Field, kMostFields> fields_;
  std::size_t count_ = 0;
};

inline logcore::Channel sycl_channel() noexcept {
  static logcore::ChannelCache cache;
  return cache.get("OPS", "sycl");
}

/// Starts an operator's record. `timed` says what its `dur_us` covers: "launch" or "completion".
inline void begin(logcore::Scope& scope, const logcore::Channel& channel, logcore::Level level,
                  const Label& label, const char* timed) noexcept {
  scope.begin(channel, level, label.name, LabelFields(label, logcore::field("timed", timed)));
}

/// Counts from 1. It is exported so that the libraries of a process share one count.
__attribute__((visibility("default"))) inline std::uint64_t next_launch_number() noexcept {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

}  // namespace xpurt::logged

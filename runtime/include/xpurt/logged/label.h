// What the records of one launch have in common. Header-only; needs logcore alone.
#pragma once

#include <logcore/scope.h>

#include <array>
#include <atomic>
#include <string>
#include <vector>

namespace xpurt::logged {

/// Names a launch, also after the call that made it has returned.
struct Label {
  const char* library;  // the sub-component of OPS
  std::string name;
  std::vector<std::string> inputs;  // left empty while nothing is logged
  const char* device;
  const char* stream;  // null for a queue that has no label
};

/// An input as the log names it: `f32[1,3,224,224]`.
inline std::string describe(const std::vector<std::int64_t>& shape, const char* dtype) {
  std::string text = dtype;
  text += '[';
  for (const std::int64_t extent : shape) {
    if (text.back() != '[') text += ',';
    text += std::to_string(extent);
  }
  text += ']';
  return text;
}

/// The given fields, after the label's `inputs`, `device` and `stream`. It borrows them all.
class LabelFields {
 public:
  template <class... More>
  explicit LabelFields(const Label& label, const More&... more) noexcept {
    static_assert(sizeof...(More) + 3 <= kMostFields);
    add(logcore::field("inputs", label.inputs));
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

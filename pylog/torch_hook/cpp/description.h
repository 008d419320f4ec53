#pragma once

#include <ATen/record_function.h>
#include <logcore/fields.h>

#include "inputs.h"
#include "python_stack.h"
#include "ranges.h"

namespace pylog::torch_hook {

/// The fields of an operator's record. They borrow from this object.
class Description {
 public:
  static constexpr std::size_t kWholeStack = 32;

  /// With one frame there is `at`; with more, `stack` too.
  Description(const at::RecordFunction& function, std::size_t frames) : inputs_(function.inputs()) {
    new (&fields_[count_++]) logcore::Field{"inputs", inputs_.json()};
    add("device", name_of(inputs_.device()));
    // An accelerator's operator returns once its kernel is queued.
    if (!inputs_.device().is_cpu() && !inputs_.device().is_meta()) add("timed", "launch");
    if (const auto range = OpenRanges::innermost(); !range.empty()) add("in", range);
    if (frames > 0) stack_ = python_stack(frames);
    if (!stack_.empty()) add("at", stack_.front());
    if (!stack_.empty() && frames > 1) add("stack", stack_);
  }

  template <class T>
  void add(logcore::Text name, const T& value) {
    // Made in place: copying a struct that was just built stalls the processor.
    new (&fields_.at(count_++)) logcore::Field(logcore::field(name, value));
  }
  logcore::Span<logcore::Field> fields() const { return {fields_.data(), count_}; }

 private:
  Inputs inputs_;
  std::vector<std::string> stack_;
  union {  // so that the unused ones cost nothing
    std::array<logcore::Field, 8> fields_;
  };
  std::size_t count_ = 0;
};

}  // namespace pylog::torch_hook

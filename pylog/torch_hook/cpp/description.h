#pragma once

#include <ATen/record_function.h>
#include <c10/util/SmallVector.h>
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
  Description(const at::RecordFunction& function, std::size_t frames)
      : inputs_(function.inputs()), device_(name_of(inputs_.device())) {
    add("inputs", inputs_.json());
    add("device", device_);
    // An accelerator's operator returns once its kernel is queued.
    if (!inputs_.device().is_cpu() && !inputs_.device().is_meta()) add("timed", "launch");
    if (const auto range = OpenRanges::innermost(); !range.empty()) add("in", range);
    if (frames > 0) stack_ = python_stack(frames);
    if (!stack_.empty()) add("at", stack_.front());
    if (!stack_.empty() && frames > 1) add("stack", stack_);
  }

  template <class T>
  void add(logcore::Text name, const T& value) {
    fields_.push_back(logcore::field(name, value));
  }
  logcore::Span<logcore::Field> fields() const { return fields_; }

 private:
  Inputs inputs_;
  std::string device_;
  std::vector<std::string> stack_;
  c10::SmallVector<logcore::Field, 8> fields_;
};

}  // namespace pylog::torch_hook

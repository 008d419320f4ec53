#pragma once

#include <ATen/record_function.h>

#include <chrono>
#include <optional>

namespace pylog::torch_hook {

/// What the hook keeps from the start of an operator or a range until its end.
class Call : public at::ObserverContext {
 public:
  virtual void end(const at::RecordFunction& function) = 0;

  /// At DEBUG: `Thread::logging` of the call around this one, when this one began.
  std::optional<std::chrono::nanoseconds> outer_logging;
};

}  // namespace pylog::torch_hook

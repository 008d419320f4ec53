#pragma once

#include <ATen/record_function.h>

namespace pylog::torch_hook {

/// What the hook keeps from the start of an operator or a range until its end.
class Call : public at::ObserverContext {
 public:
  virtual void end(const at::RecordFunction& function) = 0;
};

}  // namespace pylog::torch_hook

// Activation checkpointing ends each recomputation by raising through its last operator. That is
// no error, and would otherwise be logged as one for every layer of every step.
#pragma once

#include <exception>

#include "python_stack.h"

namespace pylog::torch_hook {

inline bool is_stopping_early() {
  return std::uncaught_exceptions() > 0 && python_exception() == "_StopRecomputationError";
}

}  // namespace pylog::torch_hook

// Activation checkpointing ends each recomputation by raising through its last operator. That is
// no error, and would otherwise be logged as one for every layer of every step.
#pragma once

#include <cxxabi.h>
#include <logcore/scope.h>

#include <exception>

#include "python_stack.h"

namespace pylog::torch_hook {

inline bool is_stopping_early() {
  return std::uncaught_exceptions() > 0 && python_exception() == "_StopRecomputationError";
}

/// A Scope fails when it sees an exception passing, so the thread's count of those is hidden.
inline void end_as_success(logcore::Scope& scope) {
  struct ExceptionGlobals {  // as the Itanium C++ ABI lays them out
    void* caught;
    unsigned uncaught;
  };
  unsigned& uncaught = reinterpret_cast<ExceptionGlobals*>(abi::__cxa_get_globals())->uncaught;
  --uncaught;
  scope.end();
  ++uncaught;
}

}  // namespace pylog::torch_hook

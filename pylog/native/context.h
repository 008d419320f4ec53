// The fields of `pylog.context`, for records from Python and from C++ alike.
#pragma once

#include "calls.h"

namespace pylog {

/// Makes `fields` the current task's context. `entering` is false when a `with` block ends.
void set_context(const py::dict& fields, bool entering);

/// Releases the GIL, and keeps the context visible without it.
PyThreadState* release_gil();
void take_gil(PyThreadState* thread);

/// Not a guard object: taking the GIL back ends a daemon thread at exit, which a destructor must
/// not do.
template <class Work>
void without_gil(Work work) {
  PyThreadState* thread = release_gil();
  std::exception_ptr failure;
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  take_gil(thread);
  if (failure) std::rethrow_exception(failure);
}

/// A write to the journal is quicker than giving up the GIL. But whoever reads our stderr, as in a
/// notebook, may need the GIL to do it.
template <class Write>
void run_write(Write write) {
  if (logcore::writes_may_block()) {
    without_gil(write);
  } else {
    write();
  }
}

}  // namespace pylog

// How both bindings call into the runtime.
#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>
#include <xpurt/caller.h>

namespace xpurt::python {

namespace py = pybind11;

inline std::vector<std::string> python_stack() {
  constexpr std::size_t kDeepest = 16;
  const py::object encode = py::module_::import("os").attr("fsencode");
  std::vector<std::string> places;
  py::object frame =
      py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  for (; frame && !frame.is_none() && places.size() < kDeepest; frame = frame.attr("f_back")) {
    const py::str place =
        py::str("{}:{}").format(frame.attr("f_code").attr("co_filename"), frame.attr("f_lineno"));
    places.push_back(encode(place).cast<std::string>());
  }
  return places;
}

struct FromPython : xpurt::Caller {
  FromPython() : Caller(python_stack) {}
};

/// Like py::gil_scoped_release, but safe in a daemon thread. Python before 3.14 unwinds one that
/// wants the GIL back during exit, which aborts the process from inside a destructor.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      while (true) pause();
    }
  }

 private:
  FromPython caller_;  // found while the GIL is still held
  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace xpurt::python

#include "context.h"

#include <cxxabi.h>
#include <unistd.h>

#include <unordered_map>

#include "content.h"

namespace pylog {
namespace {

using SharedFields = std::shared_ptr<const logcore::BoundFields>;

PyObject* variable = nullptr;  // a ContextVar of capsules of SharedFields; made at first use

/// A ContextVar cannot be read without the GIL, and operators run without it. So each thread also
/// lists the fields of the contextvars.Context objects that it holds a `with` block open in.
struct Pinned {
  SharedFields fields;
  int holders = 0;
};
thread_local std::unordered_map<const PyObject*, Pinned> pinned;

const SharedFields* current_fields() {
  PyObject* capsule = nullptr;
  if (PyContextVar_Get(variable, nullptr, &capsule) != 0 || capsule == nullptr) return nullptr;
  const auto* fields = static_cast<SharedFields*>(PyCapsule_GetPointer(capsule, nullptr));
  Py_DECREF(capsule);  // the Context keeps it
  return fields;
}

void pin(const PyThreadState* thread, int change) {
  if (variable == nullptr) return;
  Pinned& entry = pinned[thread->context];
  const SharedFields* fields = current_fields();
  entry = {fields != nullptr ? *fields : nullptr, entry.holders + change};
  if (entry.holders <= 0) pinned.erase(thread->context);
}

const logcore::BoundFields* provide() noexcept {
  const PyThreadState* thread = Py_IsInitialized() != 0 ? PyGILState_GetThisThreadState() : nullptr;
  if (thread == nullptr || thread->context == nullptr) return nullptr;
  if (thread == py::detail::get_thread_state_unchecked()) {
    const SharedFields* fields = current_fields();
    return fields != nullptr ? fields->get() : nullptr;
  }
  const auto found = pinned.find(thread->context);
  return found != pinned.end() ? found->second.fields.get() : nullptr;
}

}  // namespace

void set_context(const py::dict& fields, bool entering) {
  auto bound = std::make_shared<logcore::BoundFields>();
  bound->add(Converter().fields(fields));
  if (variable == nullptr) {
    variable = PyContextVar_New("pylog.context", nullptr);
    if (variable == nullptr) throw py::error_already_set();
    logcore::set_context_provider(provide);
  }
  const py::capsule capsule(new SharedFields(std::move(bound)),
                            [](void* owned) { delete static_cast<SharedFields*>(owned); });
  const auto token = py::reinterpret_steal<py::object>(PyContextVar_Set(variable, capsule.ptr()));
  if (!token) throw py::error_already_set();
  pin(PyThreadState_Get(), entering ? 1 : -1);
}

PyThreadState* release_gil() {
  pin(PyThreadState_Get(), 1);
  return PyEval_SaveThread();
}

void take_gil(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (const abi::__forced_unwind&) {
    // Python is exiting. Unwinding would drop references without the GIL, so wait for the end.
    while (true) ::pause();
  }
  pin(thread, -1);
}

}  // namespace pylog

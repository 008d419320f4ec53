// pylog._native: the binding. Its types are in _native.pyi.
#include <logcore/inspect.h>
#include <pybind11/stl.h>

#include <system_error>

#include "content.h"
#include "context.h"
#include "logger.h"
#include "reading.h"
#include "sink_queue.h"

namespace pylog {
namespace {

py::object decoded(std::string_view bytes) {
  return py::reinterpret_steal<py::object>(
      PyUnicode_DecodeFSDefaultAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size())));
}

/// Messages may quote a path, which need not be UTF-8.
void translate(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    py::make_tuple(error.code().value(), decoded(error.what())).ptr());
  } catch (const std::invalid_argument& error) {
    PyErr_SetObject(PyExc_ValueError, decoded(error.what()).ptr());
  }
}

/// The process's lock may be held by a thread whose write waits for a reader in Python.
template <class Get>
auto get_without_gil(Get get) {
  decltype(get()) result{};
  without_gil([&] { result = get(); });
  return result;
}

thread_local bool in_python_setter = false;

struct PythonSetterMark {
  PythonSetterMark() { in_python_setter = true; }
  ~PythonSetterMark() { in_python_setter = false; }
};

void configure(const std::map<std::string, std::string>& values) {
  std::vector<logcore::Setting> changes;
  changes.reserve(values.size());
  for (const auto& [name, value] : values) changes.push_back({name, value});
  const PythonSetterMark mark;
  without_gil([&] { logcore::configure(changes); });
}

/// A C++ caller must not wait for the GIL, so the main thread calls `listener` when it next can.
/// Call this once.
void on_cpp_setter(py::function listener) {
  static PyObject* const kept = listener.release().ptr();
  logcore::on_settings_change([]() noexcept {
    if (in_python_setter || Py_IsInitialized() == 0) return;
    const auto call = [](void*) {
      return py::reinterpret_steal<py::object>(PyObject_CallNoArgs(kept)) ? 0 : -1;
    };
    Py_AddPendingCall(call, nullptr);
  });
}

void announce(const std::string& sub, const std::string& message, const py::dict& fields) {
  Converter converter;
  const std::vector<logcore::Field> converted = converter.fields(fields);
  without_gil([&] { logcore::announce(sub, message, converted); });
}

py::dict stats() {
  const logcore::Stats counts = get_without_gil(logcore::stats);
  return py::dict(py::arg("written") = counts.written, py::arg("waited") = counts.waited,
                  py::arg("dropped") = counts.dropped, py::arg("unnoted") = counts.unnoted);
}

template <auto Get>
auto read_setting() {
  return get_without_gil(Get);
}

template <auto Get>
py::bytes look_up(const std::string& key) {
  return get_without_gil([&] { return Get(key); });
}

}  // namespace
}  // namespace pylog

PYBIND11_MODULE(_native, module) {
  using namespace pylog;
  py::register_local_exception_translator(translate);
  module.attr("LoggerBase") = make_logger_type();
  module.attr("RunningEvent") = make_running_event_type();
  add_sink_queue(module);
  module.def("configure", configure);
  module.def("on_cpp_setter", on_cpp_setter);
  module.def("any_enabled",
             [](py::handle level) { return logcore::any_enabled(to_level(level.ptr())); });
  module.def("given_setting", look_up<logcore::given_setting>);
  module.def("cleaned", [](const std::string& value) {
    return py::bytes(std::string_view(logcore::cleaned(value)));
  });
  module.def("level_number",
             [](py::handle level) { return static_cast<int>(to_level(level.ptr())); });
  module.def("log_level", [] { return static_cast<int>(read_setting<logcore::get_log_level>()); });
  module.def("log_component", [] { return decoded(read_setting<logcore::get_log_component>()); });
  module.def("rotate_size", read_setting<logcore::get_log_rotate_file_size>);
  module.def("split_size", read_setting<logcore::get_log_split_file_size>);
  module.def("set_context", set_context);
  module.def("announce", announce);
  module.def("flush", [] { without_gil(logcore::flush); });
  module.def("stats", stats);
  module.def("unwritten_lines", look_up<logcore::unwritten_lines>);
  module.def("running_lines", look_up<logcore::running_lines>);
  bind_reading(module);
  bind_nesting(module);
}

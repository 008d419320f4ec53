#include "content.h"

#include <cmath>

#include "format_specs.h"

namespace pylog {
namespace {

using logcore::Text;
using logcore::to_value;
using logcore::Value;

thread_local int render_depth = 0;

/// Runs `call`, which runs the caller's own code. That may log the very object that is being
/// rendered, so past a few levels the result is `instead`.
template <class Call>
py::object unless_recursive(const char* instead, Call call) {
  constexpr int kDeepest = 3;
  if (render_depth >= kDeepest) return py::str(instead);
  struct Nesting {
    Nesting() { ++render_depth; }
    ~Nesting() { --render_depth; }
  } const nesting;
  try {
    return call();
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_RecursionError)) throw;
    return py::str(instead);  // the caller was already at the end of its stack
  }
}

py::object renderer(const char* function) {
  static py::handle module;
  if (!module) module = py::module_::import("pylog._render").release();
  return module.attr(function);
}

py::object str_format(const Arguments& arguments) {
  static const py::handle format = py::object(py::type::of(py::str()).attr("format")).release();
  try {
    return arguments.pass_to(format);
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_Exception)) throw;
    py::list given;
    for (PyObject* value : arguments.positional) given.append(value);
    return renderer("failed_format")(error.value(), *given);
  }
}

constexpr const char* kRecursive = "[cannot format: recursion]";
constexpr const char* kRecursiveJson = "\"[cannot format: recursion]\"";

}  // namespace

logcore::Level to_level(PyObject* level) {
  if (PyLong_Check(level) && !PyBool_Check(level)) {
    int overflow = 0;
    const long number = PyLong_AsLongAndOverflow(level, &overflow);
    if (number >= 0 && number <= static_cast<long>(logcore::Level::critical)) {
      return static_cast<logcore::Level>(number);
    }
  }
  return logcore::parse_level(Converter().text(level));
}

Text Converter::utf8(PyObject* string) {
  Py_ssize_t size = 0;
  if (PyUnicode_IS_COMPACT_ASCII(string)) [[likely]] {
    return {static_cast<const char*>(PyUnicode_DATA(string)),
            static_cast<std::size_t>(PyUnicode_GET_LENGTH(string))};
  }
  if (const char* bytes = PyUnicode_AsUTF8AndSize(string, &size))
    return {bytes, static_cast<std::size_t>(size)};
  PyErr_Clear();  // it has surrogates, which mostly stand for the bytes of a file name
  PyObject* bytes = PyUnicode_AsEncodedString(string, "utf-8", "surrogateescape");
  if (bytes == nullptr) {
    PyErr_Clear();
    bytes = PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass");
  }
  if (bytes == nullptr) throw py::error_already_set();
  kept_.push_back(py::reinterpret_steal<py::object>(bytes));
  return {PyBytes_AS_STRING(bytes), static_cast<std::size_t>(PyBytes_GET_SIZE(bytes))};
}

Text Converter::keep_utf8(py::object string) {
  return utf8(kept_.emplace_back(std::move(string)).ptr());
}

Text Converter::text(PyObject* object) {
  if (PyUnicode_CheckExact(object)) [[likely]]
    return utf8(object);
  return keep_utf8(
      unless_recursive(kRecursive, [&] { return renderer("to_text")(py::handle(object)); }));
}

/// Exact types only: a subclass may print itself differently.
bool Converter::scalar(PyObject* object, Value& value) {
  if (PyUnicode_CheckExact(object)) {
    value = to_value(utf8(object));
  } else if (PyLong_CheckExact(object)) {
    int overflow = 0;
    value = to_value(PyLong_AsLongLongAndOverflow(object, &overflow));
    return overflow == 0;
  } else if (PyFloat_CheckExact(object)) {
    value = to_value(PyFloat_AS_DOUBLE(object));
    value.kind = Value::Kind::decimal;
  } else if (PyBool_Check(object)) {
    value = to_value(object == Py_True);
  } else if (object == Py_None) {
    value = to_value(nullptr);
  } else {
    return false;
  }
  return true;
}

/// Shapes are common enough to be worth keeping out of Python.
bool Converter::flat_list(PyObject* object, Value& value) {
  if (!PyList_CheckExact(object) && !PyTuple_CheckExact(object)) return false;
  // A copy, since another thread may change a list while the GIL is released.
  const py::tuple items(py::reinterpret_borrow<py::object>(object));
  kept_.push_back(items);
  std::vector<Value>& values = lists_.emplace_back(items.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!scalar(PyTuple_GET_ITEM(items.ptr(), index), values[index])) return false;
  }
  value = to_value(values);
  return true;
}

Value Converter::field_value(PyObject* object) {
  Value value;
  if (scalar(object, value) || flat_list(object, value)) return value;
  value = to_value(keep_utf8(
      unless_recursive(kRecursiveJson, [&] { return renderer("to_json")(py::handle(object)); })));
  value.kind = Value::Kind::json;
  return value;
}

/// True if the core would fill in this message exactly as str.format does.
bool Converter::plan_message(const Arguments& arguments, logcore::Content& content) {
  const auto values = arguments.positional.subspan(1);
  if (values.size() > arguments_.size() || !PyUnicode_CheckExact(arguments.positional[0]))
    return false;
  bool has_word = false;  // Python pads True as a number, and None or a shape not at all
  for (std::size_t index = 0; index < values.size(); ++index) {
    Value& value = arguments_[index];
    if (!scalar(values[index], value)) {
      const auto shape = shapes_.add(values[index]);
      if (!shape) return false;
      value = to_value(*shape);
      has_word = true;
    }
    if (value.kind == Value::Kind::decimal && std::isnan(value.real)) return false;  // fmt: -nan
    has_word = has_word || value.kind == Value::Kind::boolean || value.kind == Value::Kind::null;
    if (value.kind == Value::Kind::boolean) value = to_value(value.natural != 0 ? "True" : "False");
    if (value.kind == Value::Kind::null) value = to_value("None");
  }
  const Text format = utf8(arguments.positional[0]);
  const logcore::Span<Value> given(arguments_.data(), values.size());
  if (!plan_.covers(format, given) && (has_word || !fmt_agrees_on(format, given))) return false;
  content.message = format;
  content.arguments = given;
  content.plan = &plan_;
  return true;
}

Text Converter::format_in_python(const Arguments& arguments) {
  return keep_utf8(unless_recursive(kRecursive, [&] {
    const bool is_text = PyUnicode_CheckExact(arguments.positional[0]);
    return is_text ? str_format(arguments) : arguments.pass_to(renderer("to_message"));
  }));
}

logcore::Content Converter::content(const Arguments& arguments) {
  logcore::Content content;
  if (arguments.positional.size() == 1) {
    content.message = text(arguments.positional[0]);
  } else if (!arguments.positional.empty() && !plan_message(arguments, content)) {
    content.message = format_in_python(arguments);
  }
  const std::size_t count = arguments.keyword_count();
  if (count > kUsualFields) many_fields_.resize(count);
  logcore::Field* fields = count > kUsualFields ? many_fields_.data() : usual_fields_.data();
  for (std::size_t index = 0; index < count; ++index) {
    fields[index] = {utf8(arguments.keyword_name(index)),
                     field_value(arguments.keyword_value(index))};
  }
  content.fields = {fields, count};
  return content;
}

std::vector<logcore::Field> Converter::fields(const py::dict& named) {
  std::vector<logcore::Field> converted;
  converted.reserve(named.size());
  for (const auto& [name, value] : named) {
    converted.push_back({text(name.ptr()), field_value(value.ptr())});
  }
  return converted;
}

}  // namespace pylog

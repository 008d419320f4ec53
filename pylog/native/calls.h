// Methods that are called for every record. They bypass pybind11's dispatch, which would cost as
// much as the record does.
#pragma once

#include <logcore/event.h>
#include <logcore/settings.h>
#include <logcore/write.h>
#include <pybind11/pybind11.h>

#include <span>

namespace pylog {

namespace py = pybind11;

/// A vectorcall's arguments, all borrowed.
struct Arguments {
  std::span<PyObject* const> positional;
  PyObject* keyword_names;  // a tuple, or null; the values follow the positional ones

  std::size_t keyword_count() const {
    return keyword_names == nullptr ? 0 : static_cast<std::size_t>(PyTuple_GET_SIZE(keyword_names));
  }
  PyObject* keyword_name(std::size_t index) const { return PyTuple_GET_ITEM(keyword_names, index); }
  PyObject* keyword_value(std::size_t index) const {
    return *(positional.data() + positional.size() + index);
  }
  Arguments after(std::size_t count) const { return {positional.subspan(count), keyword_names}; }
  py::object pass_to(py::handle function) const {
    PyObject* result =
        PyObject_Vectorcall(function.ptr(), positional.data(), positional.size(), keyword_names);
    if (result == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(result);
  }
  /// Raises TypeError, showing `signature`, if there are fewer positional arguments.
  void need(std::size_t count, const char* signature) const {
    if (positional.size() < count) [[unlikely]]
      throw py::type_error(std::string("call it as ") + signature);
  }
};

/// A Python object whose body is a C++ `Body`.
template <class Body>
struct Instance {
  PyObject base;
  Body body;

  static Body& of(PyObject* self) { return reinterpret_cast<Instance*>(self)->body; }

  static PyObject* create(PyTypeObject* type, PyObject* /*arguments*/, PyObject* /*keywords*/) {
    PyObject* self = type->tp_alloc(type, 0);
    if (self != nullptr) std::construct_at(&of(self));
    return self;
  }
  static void destroy(PyObject* self) {
    PyTypeObject* type = Py_TYPE(self);
    std::destroy_at(&of(self));
    type->tp_free(self);
    Py_DECREF(type);
  }

  /// `Function` takes the body and the Arguments, and returns a py::object or nothing.
  template <auto Function>
  static PyObject* call(PyObject* self, PyObject* const* values, Py_ssize_t count,
                        PyObject* names) {
    try {
      const Arguments arguments{{values, static_cast<std::size_t>(count)}, names};
      if constexpr (std::is_void_v<decltype(Function(of(self), arguments))>) {
        Function(of(self), arguments);
        Py_RETURN_NONE;
      } else {
        return Function(of(self), arguments).release().ptr();
      }
    } catch (py::error_already_set& error) {
      error.restore();
    } catch (const std::exception&) {
      py::detail::try_translate_exceptions();
    }
    return nullptr;
  }

  template <auto Function>
  static PyMethodDef method(const char* name) {
    return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(&call<Function>)),
            METH_FASTCALL | METH_KEYWORDS, nullptr};
  }

  /// `methods` ends with an empty entry, and must last.
  static py::object make_type(const char* name, PyMethodDef* methods) {
    std::array<PyType_Slot, 4> slots{{{Py_tp_new, reinterpret_cast<void*>(&create)},
                                      {Py_tp_dealloc, reinterpret_cast<void*>(&destroy)},
                                      {Py_tp_methods, methods},
                                      {0, nullptr}}};
    PyType_Spec spec{name, sizeof(Instance), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                     slots.data()};
    return own(PyType_FromSpec(&spec));
  }

 private:
  static py::object own(PyObject* result) {
    if (result == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(result);
  }
};

}  // namespace pylog

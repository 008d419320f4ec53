// The calling thread's Python frames and exception.
//
// Operators run without the GIL, and taking it here could deadlock: some hold a lock, such as a
// generator's, that other threads wait for with the GIL held. A thread's own frames stand still
// while it is in native code, so they are read directly, through the interpreter's own headers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#if __has_include(<Python.h>)
#include <Python.h>
#endif
#if defined(PY_VERSION_HEX) && PY_VERSION_HEX < 0x030F0000
#define PYLOG_READS_FRAMES
#define Py_BUILD_CORE
#if PY_VERSION_HEX >= 0x030E0000
#include <internal/pycore_interpframe.h>
#else
#include <internal/pycore_frame.h>
#endif
#undef Py_BUILD_CORE
#endif

namespace pylog::torch_hook {

/// With its closing slash. Set before the first operator.
inline std::string& torch_folder = *new std::string;

#ifdef PYLOG_READS_FRAMES

/// PyUnicode_AsUTF8 would allocate.
inline std::string to_utf8(PyObject* text) {
  const auto size = static_cast<std::size_t>(PyUnicode_GET_LENGTH(text));
  if (PyUnicode_IS_ASCII(text)) return {static_cast<const char*>(PyUnicode_DATA(text)), size};
  std::string bytes;
  for (std::size_t index = 0; index < size; ++index) {
    const Py_UCS4 letter = PyUnicode_READ_CHAR(text, static_cast<Py_ssize_t>(index));
    const bool is_undecoded_byte = letter >= 0xDC80 && letter <= 0xDCFF;
    if (letter < 0x80 || is_undecoded_byte) {
      bytes += static_cast<char>(letter);
      continue;
    }
    int following = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    bytes += static_cast<char>((0xFF80U >> following) | (letter >> (6 * following)));
    while (following-- > 0)
      bytes += static_cast<char>(0x80U | ((letter >> (6 * following)) & 0x3FU));
  }
  return bytes;
}

#if PY_VERSION_HEX >= 0x030D0000
inline _PyInterpreterFrame* top_frame(PyThreadState* state) { return state->current_frame; }
inline PyCodeObject* code_of(_PyInterpreterFrame* frame) { return _PyFrame_GetCode(frame); }
#else
inline _PyInterpreterFrame* top_frame(PyThreadState* state) { return state->cframe->current_frame; }
inline PyCodeObject* code_of(_PyInterpreterFrame* frame) { return frame->f_code; }
#endif

inline PyThreadState* python_thread() {
  return Py_IsInitialized() != 0 ? PyGILState_GetThisThreadState() : nullptr;
}

/// The class of the Python exception that is being raised, if any.
inline std::string_view python_exception() {
  const PyThreadState* state = python_thread();
  if (state == nullptr) return {};
#if PY_VERSION_HEX >= 0x030C0000
  const auto* type =
      state->current_exception != nullptr ? Py_TYPE(state->current_exception) : nullptr;
#else
  const auto* type = reinterpret_cast<const PyTypeObject*>(state->curexc_type);
#endif
  return type != nullptr ? type->tp_name : "";
}

/// Up to `most` places as `file:line`, innermost first, leaving out PyTorch's own.
inline std::vector<std::string> python_stack(std::size_t most) {
  std::vector<std::string> places;
  PyThreadState* state = python_thread();
  if (state == nullptr) return places;
  for (auto* frame = top_frame(state); frame != nullptr && places.size() < most;
       frame = frame->previous) {
    if (_PyFrame_IsIncomplete(frame)) continue;
    PyCodeObject* code = code_of(frame);
    const std::string file = to_utf8(code->co_filename);
    if (file.starts_with(torch_folder)) continue;
    const int offset = _PyInterpreterFrame_LASTI(frame) * static_cast<int>(sizeof(_Py_CODEUNIT));
    places.push_back(file + ':' + std::to_string(PyCode_Addr2Line(code, offset)));
  }
  return places;
}

#else

inline std::string_view python_exception() { return {}; }
inline std::vector<std::string> python_stack(std::size_t /*most*/) { return {}; }

#endif

}  // namespace pylog::torch_hook

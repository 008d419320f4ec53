// What the reader of logs needs from native code.
#pragma once

#include <pybind11/pybind11.h>

namespace pylog {

void bind_reading(pybind11::module_& module);
void bind_nesting(pybind11::module_& module);

}  // namespace pylog

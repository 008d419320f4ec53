// Records on their way to Python sinks. Threads that log only queue them, so they never wait for
// the GIL.
#pragma once

#include <pybind11/pybind11.h>

namespace pylog {

void add_sink_queue(pybind11::module_& module);

}  // namespace pylog

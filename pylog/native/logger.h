// The native halves of pylog.Logger and of a running event.
#pragma once

#include "calls.h"

namespace pylog {

py::object make_logger_type();
py::object make_running_event_type();

/// Starts an event from its name and keyword fields, and returns it as a RunningEvent.
py::object start_event(const logcore::Channel& channel, logcore::Level level,
                       const logcore::Content& content, double stall_seconds);

}  // namespace pylog

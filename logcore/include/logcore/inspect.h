// Looking into a log's journals without changing them, for programs that read logs.
#pragma once

#include <logcore/views.h>

namespace logcore {

/// The lines that belong at the end of the log but that no writer is there to write: records in
/// orphaned journals, and reports of deaths and stalls.
LOGCORE_API std::string unwritten_lines(Text log_path);

/// One line in the `json` format for each scope and event that a live process is in right now.
LOGCORE_API std::string running_lines(Text log_path);

}  // namespace logcore

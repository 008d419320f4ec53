// For programs that read logs: a look into the journals that changes nothing, and the settings'
// own rules for selecting records.
#pragma once

#include <logcore/channel.h>

namespace logcore {

/// The lines that belong at the end of the log but that no writer is there to write: records in
/// orphaned journals, and reports of deaths and stalls.
LOGCORE_API std::string unwritten_lines(Text log_path);

/// One line in the `json` format for each scope and event that a live process is in right now.
LOGCORE_API std::string running_lines(Text log_path);

/// Whether the log is in use, or was when its processes were killed.
LOGCORE_API bool has_journal(Text log_path);

/// The lowest level that IPEX_LOG_COMPONENT=`filter` and IPEX_LOG_LEVEL=`level` let through from
/// this component and sub-component, or a number above every level. Throws std::invalid_argument.
LOGCORE_API int filter_threshold(Text filter, Level level, Text component, Text sub);

/// Whether IPEX_LOG_RANKS=`ranks` has `rank`. Throws std::invalid_argument.
LOGCORE_API bool selects_rank(Text ranks, int rank);

}  // namespace logcore

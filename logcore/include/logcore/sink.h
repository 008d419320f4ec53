// Receiving the process's records, besides their being written.
#pragma once

#include <logcore/channel.h>

namespace logcore {

/// `sink` is also given each record, as a line of the `json` format, on the thread that logs it. It
/// must not log or wait. Null detaches it.
LOGCORE_API void set_sink(void (*sink)(Text line) noexcept) noexcept;

}  // namespace logcore

#pragma once

#include <logcore/views.h>

#include <cstdint>

namespace logcore {

/// A number, such as the bytes in use, that this process's stall and death records carry once it
/// has been set. A process has up to 16, with names of up to 32 bytes; further ones do nothing.
class Gauge {
 public:
  /// Gauges of one name are one gauge.
  LOGCORE_API explicit Gauge(Text name) noexcept;
  /// Thread-safe, and a few nanoseconds.
  LOGCORE_API void set(std::int64_t value) const noexcept;

 private:
  std::uint32_t index_ = UINT32_MAX;
};

}  // namespace logcore

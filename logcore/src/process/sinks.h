// Whoever in the process wants a copy of each record.
#pragma once

#include <atomic>

#include "text/encoder.h"

namespace logcore {

struct Sinks {
  static bool any() { return count.load(std::memory_order_relaxed) != 0; }
  /// Call it in a Visit: that is what keeps a sink's own records from coming back here.
  static void deliver(const Author& author, const Record& record);

  static inline std::atomic<std::size_t> count{0};
};

}  // namespace logcore

// Whoever in the process wants a copy of each record.
#pragma once

#include <atomic>

#include "text/encoder.h"

namespace logcore {

struct Sinks {
  static bool any() { return sink.load(std::memory_order_relaxed) != nullptr; }
  static void deliver(const Author& author, const Record& record);

  static inline std::atomic<void (*)(Text) noexcept> sink{nullptr};
};

}  // namespace logcore

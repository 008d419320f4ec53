// Receiving the process's records, besides their being written.
#pragma once

#include <logcore/channel.h>

#include <chrono>
#include <functional>
#include <optional>
#include <utility>

namespace logcore {

/// Its text is borrowed, and lasts until the sink returns.
struct SinkRecord {
  std::chrono::system_clock::time_point time;
  Level level;
  Text component;
  Text sub;
  std::optional<int> rank;
  int pid;
  int tid;
  Text message;  // formatted, not escaped
  Text fields;   // one JSON object, `{}` if there are none
  Text source;   // see Source; empty for most
};

/// While it lives, its function is also given each record that the settings select.
///
/// The function runs on the thread that logs, one call at a time. What it logs goes to the log
/// only, and its first exception is shown on stderr. It may run under the lock of the open events,
/// so it must not read or change settings. A forked child starts with no sinks.
class [[nodiscard]] Sink {
 public:
  using Receive = std::function<void(const SinkRecord&)>;

  Sink() noexcept = default;
  /// Records from `except_source` are left out. Throws std::invalid_argument for an empty function.
  LOGCORE_API explicit Sink(Receive receive, Text except_source = {});
  Sink(Sink&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Sink& operator=(Sink&& other) noexcept {
    Sink taken(std::move(other));
    std::swap(id_, taken.id_);
    return *this;
  }
  ~Sink() { remove(); }

  /// Waits for a call that is under way, and destroys the function. From inside a sink it does not
  /// wait, but no new call begins.
  LOGCORE_API void remove() noexcept;

 private:
  std::uint64_t id_ = 0;
};

/// While it lives, what this thread logs is marked as coming from another logger, so that a sink
/// can avoid sending it back there. It borrows `name`.
class Source {
 public:
  LOGCORE_API explicit Source(Text name) noexcept;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  LOGCORE_API ~Source();

 private:
  Text outer_;
};

/// Whether this thread is inside a sink's function.
LOGCORE_API bool in_sink() noexcept;

}  // namespace logcore

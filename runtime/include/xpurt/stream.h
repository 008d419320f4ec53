// Labelled queues. A tensor may be used on any of them: each launch runs after those that make its
// inputs.
#pragma once

#include <xpurt/export.h>

#include <optional>
#include <string>

namespace xpurt {

class Queue;

struct StreamOptions {
  /// A hint to the driver. Below 0 is more urgent and above 0 less, as in PyTorch.
  int priority = 0;
  /// The most threads that its operators may use. Only a CPU device can keep to it.
  std::optional<int> cores = std::nullopt;
  /// Whether launches that do not need each other's results may run in any order.
  bool parallel = false;
};

/// A handle. The queue behind it lasts as long as the process.
class XPURT_API Stream {
 public:
  /// The first use of a label makes its queue. A later use gives the same options or the default
  /// ones, or else std::invalid_argument is thrown.
  explicit Stream(const std::string& label, const StreamOptions& options = {});

  const std::string& label() const noexcept;
  const StreamOptions& options() const noexcept;
  /// Returns once everything launched on this stream so far is done.
  void synchronize() const;

 private:
  friend class StreamGuard;
  Queue* queue_;
};

/// While it lives, this thread launches on `stream`. Without one, on the stream "default".
class XPURT_API StreamGuard {
 public:
  explicit StreamGuard(const Stream& stream) noexcept;
  StreamGuard(const StreamGuard&) = delete;
  StreamGuard& operator=(const StreamGuard&) = delete;
  ~StreamGuard();

 private:
  Queue* earlier_;
};

}  // namespace xpurt

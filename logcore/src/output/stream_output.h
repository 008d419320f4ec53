// The console, a pipe or a device: each line is written before the call returns.
#pragma once

#include <mutex>

#include "output/output.h"

namespace logcore {

/// Gives a pipe's reader a moment to arrive. Empty, with errno set, on failure.
Descriptor open_stream(const std::string& path);

class StreamOutput final : public Output {
 public:
  /// `owned` is `descriptor` if we opened it, and empty if it is the host's.
  StreamOutput(int descriptor, Descriptor owned, const Destination& destination);

  Delivery write(std::string_view lines, bool interrupting) override;
  bool may_block() const override { return true; }
  std::optional<int> console() const override { return descriptor_; }
  Format format_for(const Settings& settings) const override;
  void close() override;
  void abandon() override;
  Condition check(const Instant& now) override;

 private:
  void keep_watched();

  int descriptor_;
  Descriptor owned_;
  std::atomic<bool> terminal_;
  bool watched_;      // guarded by NoFork
  std::mutex mutex_;  // a pipe takes a long line in pieces
};

}  // namespace logcore

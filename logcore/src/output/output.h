// Where a process's lines go. Thread-safe.
#pragma once

#include <memory>

#include "output/membership.h"
#include "settings/settings.h"

namespace logcore {

/// What an Output is opened for. A change in any of it needs a new one.
struct Destination {
  std::string path;  // empty for stderr
  bool sync = false;
  bool watched = false;  // a scope or event has run, so a console needs a writer too
  bool exiting = false;

  bool operator==(const Destination&) const = default;
};

enum class Delivery : std::uint8_t { at_once, after_waiting, dropped };

class Output {
 public:
  enum class Condition : std::uint8_t { good, format_changed, broken };

  virtual ~Output() = default;

  /// Takes one or more whole lines. `interrupting` says that a signal handler has broken into a
  /// write of this thread's.
  virtual Delivery write(std::string_view lines, bool interrupting) = 0;
  virtual void flush() {}
  virtual bool may_block() const = 0;
  /// The descriptor, unless the output is a log file.
  virtual std::optional<int> console() const { return std::nullopt; }
  virtual Format format_for(const Settings& settings) const { return settings.format; }
  /// Tells the other users of the journal how this process logs.
  virtual void publish(const Settings& settings, std::string_view startup_lines);

  /// A write that comes after this, or races with it, still reaches the destination.
  virtual void close() { membership_.leave(); }
  /// For a forked child, which must then never use or destroy this object.
  virtual void abandon() { membership_.forget_locks(); }

  /// Whether it is time for `check`. True for one caller only.
  bool check_is_due(Nanos now) {
    Nanos due = next_check_.load(std::memory_order_relaxed);
    return now >= due && next_check_.compare_exchange_strong(due, now + kCheckInterval);
  }
  /// Looks for what the host or others have done to us, and replaces a writer that has died.
  virtual Condition check(const Instant& now) = 0;

  Board& board() const { return membership_.board(); }
  /// Whether the journal had no room for this process.
  bool lacks_slot() const { return membership_.journal().has_file() && !membership_.has_slot(); }
  /// Records dropped that the log has not been told of.
  std::atomic<std::uint64_t> untold_losses{0};

 protected:
  /// No longer than the writer's nap, so that a producer checks whenever it has to wake the writer.
  static constexpr Nanos kCheckInterval = kWriterNap;

  explicit Output(Membership membership) : membership_(std::move(membership)) {}
  Membership& membership() { return membership_; }
  void note_time(const Instant& now);

 private:
  Membership membership_;
  std::atomic<Nanos> next_check_{0};
};

/// Throws std::system_error if the path cannot be opened.
std::shared_ptr<Output> open_output(const Destination& destination, bool look_for_orphans);

/// Throws as open_output would, but leaves nothing behind.
void check_openable(const std::string& path);

}  // namespace logcore

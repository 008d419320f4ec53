// Moving lines into the log. The writer, producers and recovery all use this.
#pragma once

#include <unistd.h>

#include <optional>

#include "journal/burst.h"
#include "journal/intent.h"
#include "os/guards.h"

namespace logcore {

class Drain {
 public:
  class Turn;

  /// With no `log_path`, appended lines go to stderr.
  Drain(const Journal& journal, std::string log_path, bool keep_file_open);

  const Journal& journal() const { return journal_; }
  const std::string& log_path() const { return file_.path(); }
  std::optional<int> console() const {
    return log_path().empty() ? std::optional(STDERR_FILENO) : std::nullopt;
  }

  /// Drains to `position`, the end of a line. Returns whether the ring's tail has reached `enough`,
  /// by our work or another's.
  bool flush_to(std::uint64_t enough, std::uint64_t position);
  bool flush_to(std::uint64_t position) { return flush_to(position, position); }
  /// For a producer in sync mode that has just committed a line.
  void flush_own(std::uint64_t position);
  bool flush() { return flush_to(journal_.header().head); }
  /// Writes a line that is not in the ring, after those that are.
  bool append(std::string_view line);
  /// Whether writing has just failed, so that trying for each record would be a waste.
  bool is_failing() const {
    const Nanos retry_at = journal_.header().retry_writing_at;
    return retry_at != 0 && monotonic_now() < retry_at;
  }
  /// For a forked child.
  void forget_file() { file_.close(); }

 private:
  static constexpr std::int64_t kNotStuck = -1;

  const Journal& journal_;
  LogFile file_;
  bool keep_open_;
  Burst burst_;  // guarded by the drain mutex
  std::atomic<std::int64_t> stuck_turn_{kNotStuck};
};

/// The right to write the log and to read and change what the drain mutex guards. False if its
/// holder is stuck.
class Drain::Turn {
 public:
  /// Stops waiting, without the turn, once the ring's tail reaches `enough`.
  explicit Turn(Drain& drain, std::uint64_t enough = UINT64_MAX);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();
  explicit operator bool() const { return held_; }

  bool settle_intent();
  bool flush_to(std::uint64_t position);
  void flush_own(std::uint64_t position);
  bool append(std::string_view line, Receipt receipt = {});

 private:
  bool wait(std::uint64_t enough);
  bool acquire();
  bool flush_in_burst(std::uint64_t position);
  template <class Step>
  bool persist(Step step);
  bool write_some(std::string_view lines, Intent::Source source, Receipt receipt);
  bool turn_over();
  bool repeat_startup_lines(std::uint64_t room);

  Discreet discreet_;
  Drain& drain_;
  const Journal& journal_;
  Header& header_;
  LogFile& file_;
  bool held_;
};

}  // namespace logcore

// The records that say what was left running, or is stuck.
#pragma once

#include "inflight/running.h"
#include "settings/filter.h"

namespace logcore {

/// One such record, with all that it borrows.
class Report {
 public:
  /// `cause` is died, exited, restarted or evicted.
  static Report unfinished(const Running& running, Level level, Text cause, const Instant& now);
  static Report stalled(const Running& running, Nanos progress, const Instant& now);
  static Report resumed(const Running& running, Nanos stalled_for, const Instant& now);
  /// Of a rank that is in no scope while another has stalled.
  static Report idle(const Running& last, const Instant& now);
  static Report running(const Running& running, Nanos progress, const Instant& now);

  Report(const Report&) = delete;
  const Record& record() const { return record_; }
  int thread() const { return thread_; }

 private:
  Report(const Running& running, Level level, std::string_view verb, const Instant& now,
         Span<Field> own);

  std::string message_;
  std::vector<Field> fields_;
  Content content_;
  Record record_;
  int thread_;
};

/// Writes lines as a board's process would have.
class Spokesman {
 public:
  /// Give `console` where the lines go to that descriptor, which may be a terminal.
  Spokesman(const Board& board, int pid, std::optional<int> console = {});

  /// Empty if the process's settings filter it out.
  std::string line(const Report& report) const;
  /// Whatever the process's filter and format.
  std::string json_line(const Report& report) const;

 private:
  std::string encode(const Format& format, const Report& report) const;

  Filter filter_;
  Format format_;
  int rank_;
  int pid_;
  int utc_offset_;
};

}  // namespace logcore

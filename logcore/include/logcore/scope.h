// A stretch of work on one thread that times itself, such as an operator.
#pragma once

#include <logcore/channel.h>
#include <logcore/fields.h>

#include <climits>

namespace logcore {

class Visit;

/// Writes one record at its end, with `depth` and `dur_us`: at ERR with `error: true` if an
/// exception ends it. At TRACE it also marks entry and exit. While it runs it stands in the
/// in-flight table, so a stall or a death names it. Work that changes threads is an Event.
class Scope {
 public:
  /// Does nothing until `begin`.
  Scope() noexcept {}  // NOLINT(modernize-use-equals-default): `Scope{}` must not zero the buffer
  Scope(const Channel& channel, Level level, Text name, Span<Field> fields = {}) noexcept {
    begin(channel, level, name, fields);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() {
    if (running_) end();
  }

  /// Copies what it is given. Does nothing unless the channel is watched or takes `level`.
  LOGCORE_API void begin(const Channel& channel, Level level, Text name,
                         Span<Field> fields = {}) noexcept;
  /// Adds fields to the closing record.
  LOGCORE_API void add(Span<Field> fields) noexcept;
  /// Makes the closing record an error although no exception is passing.
  void fail() noexcept { failed_ = true; }
  /// Says that an exception which is passing is control flow, and no error.
  void excuse() noexcept { exceptions_ = INT_MAX; }
  LOGCORE_API void end() noexcept;
  bool running() const noexcept { return running_; }

 private:
  bool end_unwritten();
  void end_with_record() noexcept;
  void mark(Visit& visit, Text word);

  bool running_ = false;
  bool failed_ = false;
  Level level_;
  Verdict verdict_;
  int exceptions_;
  std::int32_t thread_;
  std::uint32_t depth_;
  std::uint32_t frame_;
  std::int64_t start_;
  detail::InlineBuffer<256> label_;
};

}  // namespace logcore

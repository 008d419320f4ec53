#include "inflight/report.h"

#include "text/terminal.h"

namespace logcore {
namespace {

/// To the millisecond.
Field seconds_field(Text name, Nanos duration) {
  const Nanos milliseconds = duration / kMillisecond;
  return field(name, static_cast<double>(milliseconds) / 1000);
}

/// A damaged board must still give a report, in which case it is the plainest one.
template <class Parse, class Result>
Result parsed_or(Parse parse, Result plain) {
  try {
    return parse();
  } catch (const std::invalid_argument&) {
    return plain;
  }
}

Filter filter_of(const Board& board) {
  const Level level = std::clamp(board.level, Level::trace, Level::critical);
  return parsed_or([&] { return Filter(board.filter.view(), level); }, Filter("ALL", Level::warn));
}

Format format_of(const Board& board) {
  if (board.style == Style::json) return {Style::json, {}};
  if (board.style != Style::pattern) return {};
  return parsed_or([&] { return parse_format(board.pattern.view()); }, Format{});
}

}  // namespace

Report::Report(const Running& running, Level level, std::string_view verb, const Instant& now,
               Span<Field> own)
    : message_(std::string(verb) + ": " + running.name),
      fields_(own.begin(), own.end()),
      record_{std::clamp<Nanos>(now.wall, 0, INT64_MAX / 2),
              level,
              running.origin(),
              content_,
              running.fields,
              true},
      thread_(running.thread) {
  fields_.push_back(duration_field("dur_us", elapsed(running.start, now.monotonic)));
  content_ = Content(message_, fields_);
}

Report Report::unfinished(const Running& running, Level level, Text cause, const Instant& now) {
  return {running, level, "unfinished", now, {field("unfinished", true), field("cause", cause)}};
}

Report Report::stalled(const Running& running, Nanos progress, const Instant& now) {
  return {running,
          Level::warn,
          "stalled",
          now,
          {seconds_field("stalled_s", elapsed(progress, now.monotonic))}};
}

Report Report::resumed(const Running& running, Nanos stalled_for, const Instant& now) {
  return {running, Level::warn, "resumed", now, {seconds_field("resumed_after_s", stalled_for)}};
}

Report Report::idle(const Running& last, const Instant& now) {
  return {last,
          Level::warn,
          "idle after",
          now,
          {seconds_field("idle_s", elapsed(last.start, now.monotonic))}};
}

Report Report::running(const Running& running, Nanos progress, const Instant& now) {
  return {running,
          Level::info,
          "running",
          now,
          {seconds_field("idle_s", elapsed(progress, now.monotonic))}};
}

Spokesman::Spokesman(const Board& board, int pid, std::optional<int> console)
    : filter_(filter_of(board)),
      format_(format_of(board)),
      rank_(std::max(board.rank, Author::kNoRank)),
      pid_(pid),
      utc_offset_(board.utc_offset % (24 * 3600)) {
  if (console && is_terminal(*console)) format_ = terminal_format(format_);
}

std::string Spokesman::line(const Report& report) const {
  if (!filter_.takes(report.record().origin, report.record().level)) return {};
  return encode(format_, report);
}

std::string Spokesman::json_line(const Report& report) const {
  return encode({Style::json, {}}, report);
}

std::string Spokesman::encode(const Format& format, const Report& report) const {
  return Encoder(format, {rank_, pid_, report.thread()}, utc_offset_).encode(report.record());
}

}  // namespace logcore

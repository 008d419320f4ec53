#include "api/event_steps.h"

#include "inflight/report.h"
#include "text/message.h"

namespace logcore {
namespace {

constexpr std::array<KnownField, 4> kStepFields{{{"event", Value::Kind::text},
                                                 {"step", Value::Kind::text},
                                                 {"step_us", Value::Kind::duration},
                                                 {"dur_us", Value::Kind::duration}}};

}  // namespace

void append_step(Buffer& out, const Visit& visit, const Origin& origin, std::string_view step,
                 const Content& content) {
  const auto label = [&] {
    begin_label(out, origin, step);
    out.append(visit.context());
    if (content.bound != nullptr) out.append(content.bound->packed());
    pack_fields(out, content.fields);
  };
  append_part(out, visit.now(), visit.thread().id, label, [&] { append_message(out, content); });
}

void append_event(Buffer& out, const Instant& start, int thread, const Origin& origin,
                  std::string_view name, std::string_view fields) {
  const auto label = [&] {
    begin_label(out, origin, name);
    out.append(fields);
  };
  append_part(out, start, thread, label, [] {});
}

void write_step(Visit& visit, Level level, std::string_view event, const PartView& step,
                const StepTimes& times) {
  const Label label = Label::of(step.label);
  if (!visit.filter().takes(label.origin, level)) return;
  const auto own = known_fields<kStepFields>(event, label.name, as_duration(times.step.value_or(0)),
                                             as_duration(times.duration.value_or(0)));
  const std::size_t count = own.size() - (times.step ? 0 : 1) - (times.duration ? 0 : 1);
  const Content content(step.message, {own.data(), count});
  visit.write_as(step.thread, {step.time.wall, level, label.origin, content, label.fields, true,
                               append_known_members<kStepFields>});
}

void report_cut_short(Visit& visit, std::string_view parts, Text cause) {
  const auto event = running_event(parts);
  if (!event || !visit.filter().takes(event->origin(), Level::warn)) return;
  const Report report = Report::unfinished(*event, Level::warn, cause, visit.now());
  visit.write_as(report.thread(), report.record());
}

void evict(Visit& visit, EventStore::Index index, Text cause) {
  InlineBuffer<1024> parts;
  read_parts(Process::events().table(), index, parts);
  report_cut_short(visit, parts.view(), cause);
  Process::events().close(index);
}

}  // namespace logcore

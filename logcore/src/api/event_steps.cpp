#include "api/event_steps.h"

#include "inflight/report.h"
#include "text/message.h"

namespace logcore {
namespace {

constexpr std::array<KnownField, 4> kStepFields{{{"event", Value::Kind::text},
                                                 {"step", Value::Kind::text},
                                                 {"step_us", Value::Kind::duration},
                                                 {"dur_us", Value::Kind::duration}}};

[[gnu::always_inline]] inline void pack_own_fields(Buffer& out, const Visit& visit,
                                                   const Content& content) {
  if (const std::string_view context = visit.context(); !context.empty()) out.append(context);
  if (content.bound != nullptr) out.append(content.bound->packed());
  if (!content.fields.empty()) pack_fields(out, content.fields);
}

/// `content` has the message; the step's own fields are packed in its label.
[[gnu::always_inline]] inline void add_step(Batch& batch, Level level, std::string_view event,
                                            Nanos time, int thread, const Label& label,
                                            Content& content, const StepTimes& times) {
  if (!batch.visit().filter().takes(label.origin, level)) return;
  const auto own = known_fields<kStepFields>(event, label.name, as_duration(times.step.value_or(0)),
                                             as_duration(times.duration.value_or(0)));
  content.fields = {own.data(), own.size() - (times.step ? 0 : 1) - (times.duration ? 0 : 1)};
  batch.add(thread, {time, level, label.origin, content, label.fields, true,
                     append_known_members<kStepFields>});
}

}  // namespace

void append_step(Buffer& out, const Visit& visit, const Origin& origin, std::string_view step,
                 const Content& content) {
  const auto label = [&] {
    begin_label(out, origin, step);
    pack_own_fields(out, visit, content);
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

StepTimes write_held_steps(Batch& batch, Level level, std::string_view id,
                           EventStore::Index index) {
  InlineBuffer<1024> held;
  read_parts(Process::events().table(), index, held);
  std::string_view parts = held.view();
  const auto event = take_part(parts);
  if (!event) return {};
  Nanos previous = event->time.monotonic;
  while (const auto step = take_part(parts)) {
    Content content(step->message);
    add_step(batch, level, id, step->time.wall, step->thread, Label::of(step->label), content,
             {step->time.monotonic - previous, std::nullopt});
    previous = step->time.monotonic;
  }
  const Nanos now = batch.visit().now().monotonic;
  return {now - previous, now - event->time.monotonic};
}

void write_new_step(Batch& batch, Level level, std::string_view event, const Origin& origin,
                    std::string_view step, const Content& content, const StepTimes& times) {
  const Visit& visit = batch.visit();
  InlineBuffer<512> fields;
  pack_own_fields(fields, visit, content);
  Content message = content;
  add_step(batch, level, event, visit.now().wall, visit.thread().id, {origin, step, fields.view()},
           message, times);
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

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

/// The steps of one event share a record: most of it stays the same.
class StepRecord {
 public:
  [[gnu::always_inline]] StepRecord(Level level, std::string_view event, const Content& content)
      : content_(content),
        fields_(known_fields<kStepFields>(event, Text(), as_duration(0), as_duration(0))),
        record_{0, level, {}, content_, {}, true, append_known_members<kStepFields>} {}

  void set_message(std::string_view message) {
    content_.message = {message.data(), message.size()};
  }

  /// Member by member, since copying a struct that has just been stored stalls the processor.
  [[gnu::always_inline]] const Record& of(Nanos time, const Label& label, const StepTimes& times) {
    auto& [event, step, step_time, duration] = fields_;
    step.value.text = {label.name.data(), label.name.size()};
    step_time.value.integer = as_duration(times.step.value_or(0)).count();
    duration.value.integer = as_duration(times.duration.value_or(0)).count();
    content_.fields = {fields_.data(),
                       fields_.size() - (times.step ? 0 : 1) - (times.duration ? 0 : 1)};
    record_.time = time;
    record_.origin.component = label.origin.component;
    record_.origin.sub = {label.origin.sub.data(), label.origin.sub.size()};
    record_.inherited = {label.fields.data(), label.fields.size()};
    return record_;
  }

 private:
  Content content_;
  std::array<Field, kStepFields.size()> fields_;
  Record record_;
};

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
  InlineBuffer<1024> spare;
  std::string_view parts = Process::events().parts(index, spare);
  if (!has_part(parts)) return {};
  const Nanos start = take_part(parts).time.monotonic;
  Nanos previous = start;
  const Filter& filter = batch.visit().filter();
  StepRecord shared(level, id, {});
  while (has_part(parts)) {
    const PartView step = take_part(parts);
    shared.set_message(step.message);
    const Record& record = shared.of(step.time.wall, Label::of(step.label),
                                     {step.time.monotonic - previous, std::nullopt});
    if (filter.takes(record.origin, level)) batch.add(step.thread, record);
    previous = step.time.monotonic;
  }
  const Nanos now = batch.visit().now().monotonic;
  return {now - previous, now - start};
}

void write_new_step(Batch& batch, Level level, std::string_view event, const Origin& origin,
                    std::string_view step, const Content& content, const StepTimes& times) {
  const Visit& visit = batch.visit();
  InlineBuffer<512> fields;
  pack_own_fields(fields, visit, content);
  StepRecord record(level, event, content);
  batch.add(visit.thread().id, record.of(visit.now().wall, {origin, step, fields.view()}, times));
}

void report_cut_short(Visit& visit, std::string_view parts, Text cause) {
  const auto event = running_event(parts);
  if (!event || !visit.filter().takes(event->origin(), Level::warn)) return;
  const Report report = Report::unfinished(*event, Level::warn, cause, visit.now());
  visit.write_as(report.thread(), report.record());
}

void evict(Visit& visit, EventStore::Index index, Text cause) {
  InlineBuffer<1024> spare;
  report_cut_short(visit, Process::events().parts(index, spare), cause);
  Process::events().close(index);
}

}  // namespace logcore

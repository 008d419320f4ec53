#include <logcore/event.h>

#include <exception>

#include "api/event_steps.h"
#include "text/message.h"
#include "text/names.h"

namespace logcore {

struct Event::State {
  /// Of its recent steps, for a report. Past this it starts again from the latest.
  static constexpr std::size_t kMostKept = 768;

  Component component;
  std::string sub;
  std::string name;
  BoundFields fields;
  Level level;
  Nanos stall_time;
  Instant start;
  Nanos previous_step;
  int exceptions = std::uncaught_exceptions();
  ChannelCache channel = {};
  EventStore::Index index = EventStore::kNone;
  std::uint64_t serial = 0;  // stays set after an eviction, so that it is reported only once
  std::size_t event_part_size = 0;

  Channel selection() { return channel.get(name_of(component), sub); }
  bool is_noted() const { return serial != 0 && Process::events().serial(index) == serial; }
  void step(std::string_view id, const Content& given, Level at, bool last);
  void note(Visit& visit, std::string_view part);
  void forget(const Visit& visit) const;
};

void Event::State::step(std::string_view id, const Content& given, Level at, bool last) {
  const Channel selection = this->selection();
  const bool noting = selection.watched() && !last;
  if (!noting && !selection.enabled(at) && serial == 0) {
    if (!last) previous_step = monotonic_now();
    return;
  }
  const SafeContent safe(given);
  Visit visit(noting ? Visit::Purpose::running_work : Visit::Purpose::record);
  const Nanos now = visit.now().monotonic;
  if (visit) {
    Content content = *safe;
    if (selection.enabled(at)) {
      content.bound = &fields;
      const auto duration = last ? std::optional(now - start.monotonic) : std::nullopt;
      Batch batch(visit);
      write_new_step(batch, at, name, {component, sub}, id, content,
                     {now - previous_step, duration});
      batch.write();
    }
    if (noting && !visit.interrupting()) {
      InlineBuffer<512> part;
      content.bound = nullptr;
      append_step(part, visit, {component, {}}, id, content);
      note(visit, part.view());
    }
  }
  previous_step = now;
  if (last) forget(visit);
}

void Event::State::note(Visit& visit, std::string_view part) {
  constexpr std::size_t kLongestPart = 4096;
  InlineBuffer<8> shortened;
  if (part.size() > kLongestPart) {
    const PartView step = take_part(part);
    append_part(
        shortened, step.time, step.thread,
        [&] { Label::of(step.label).append_shortened(shortened, kLongestPart / 2); },
        [&] { shortened.append(cut_to(step.message, kLongestPart / 2)); });
    part = shortened.view();
  }
  EventStore& store = Process::events();
  const Nanos now = visit.now().monotonic;
  const std::scoped_lock lock(store.mutex);
  if (serial == 0) {
    InlineBuffer<512> kept;
    kept.append(visit.context());
    pack_within(kept, fields.packed(), kLongestPart);
    InlineBuffer<512> event;
    append_event(event, start, visit.thread().id, {component, sub}, cut_to(name, kLongestPart),
                 kept.view());
    event_part_size = event.size();
    const auto open = [&] {
      return (index = store.open({}, event.view(), now, stall_time)) != EventStore::kNone;
    };
    if (!make_room(visit, EventStore::kNone, open)) return;
    serial = store.serial(index);
  }
  if (!is_noted()) return;
  if (store.size(index) + part.size() > event_part_size + kMostKept)
    store.shrink(index, event_part_size);
  if (!make_room(visit, index, [&] { return store.append(index, part, now); })) {
    evict(visit, index, "evicted");
  }
}

void Event::State::forget(const Visit& visit) const {
  if (visit.interrupting()) return;
  const std::scoped_lock lock(Process::events().mutex);
  if (is_noted()) Process::events().close(index);
}

Event::Event(const Channel& channel, Level level, const Content& content,
             double stall_seconds) noexcept {
  guarded([&] {
    const ChannelOrigin origin(channel);
    InlineBuffer<128> name;
    append_message(name, content);
    BoundFields fields = content.bound != nullptr ? *content.bound : BoundFields();
    fields.add(content.fields);
    const Nanos stall_time =
        stall_seconds >= 0 ? seconds_to_nanos(stall_seconds) : EventEntry::kDefaultStallTime;
    // Opening the log may take milliseconds, which are not the event's.
    const Instant now =
        channel.watched() ? Visit(Visit::Purpose::running_work).now() : system_now();
    state_ = new State{(*origin).component,
                       std::string((*origin).sub),
                       std::string(name.view()),
                       std::move(fields),
                       level,
                       stall_time,
                       now,
                       now.monotonic};
    state_->step("start", {state_->name}, level, false);
  });
}

void Event::step(Text step, const Content& content) noexcept {
  if (state_ != nullptr) guarded([&] { state_->step(step, content, state_->level, false); });
}

bool Event::wants_steps() const noexcept {
  if (state_ == nullptr) return false;
  const Channel selection = state_->selection();
  return selection.watched() || selection.enabled(state_->level);
}

void Event::end() noexcept {
  if (state_ == nullptr) return;
  if (std::uncaught_exceptions() > state_->exceptions) return fail("an exception is passing");
  const std::unique_ptr<State> state(std::exchange(state_, nullptr));
  guarded([&] { state->step("end", {state->name}, state->level, true); });
}

void Event::fail(Text error) noexcept {
  const std::unique_ptr<State> state(std::exchange(state_, nullptr));
  if (!state) return;
  guarded([&] {
    state->step("end", {state->name, {field("error", error)}}, std::max(state->level, Level::err),
                true);
  });
}

}  // namespace logcore

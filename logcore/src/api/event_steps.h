// What held events and Event objects share: keeping steps, and writing them.
#pragma once

#include "process/visit.h"

namespace logcore {

/// Appends a step's part, with the caller's context and bound fields.
void append_step(Buffer& out, const Visit& visit, const Origin& origin, std::string_view step,
                 const Content& content);

/// Appends the part that names an event.
void append_event(Buffer& out, const Instant& start, int thread, const Origin& origin,
                  std::string_view name, std::string_view fields);

struct StepTimes {
  std::optional<Nanos> step;      // since the step before
  std::optional<Nanos> duration;  // of the event, on its last step
};

/// Returns the times of a step that would follow them now. Needs the store's lock.
StepTimes write_held_steps(Batch& batch, Level level, std::string_view id, EventStore::Index index);

/// Writes a step that is taken now, by this thread. The caller has asked the filter.
void write_new_step(Batch& batch, Level level, std::string_view event, const Origin& origin,
                    std::string_view step, const Content& content, const StepTimes& times);

/// Writes an event's parts as one WARN record that says why it did not end.
void report_cut_short(Visit& visit, std::string_view parts, Text cause);

/// As report_cut_short, for an entry, which it then closes. Needs the store's lock.
void evict(Visit& visit, EventStore::Index index, Text cause);

/// Runs `attempt`, evicting the oldest events until it succeeds. False if that takes `spared`, or
/// all of them. Needs the store's lock.
template <class Attempt>
bool make_room(Visit& visit, EventStore::Index spared, Attempt attempt) {
  while (!attempt()) {
    const EventStore::Index oldest = Process::events().oldest();
    if (oldest == EventStore::kNone || oldest == spared) return false;
    evict(visit, oldest, "evicted");
  }
  return true;
}

}  // namespace logcore

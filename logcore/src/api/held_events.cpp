// Events by id, whose steps are held until their END.
#include <logcore/event.h>

#include "api/event_steps.h"
#include "text/hash.h"

namespace logcore {
namespace {

using Index = EventStore::Index;

/// Never 0, which marks an Event object's entry. Two of 1,024 open ids do not share 63 bits.
inline std::uint64_t hash_of(std::string_view text) { return quick_hash(text) | 1; }

void write_lone_step(Visit& visit, const Channel& channel, Level level, Text id, Text step,
                     const Content& content) {
  if (!channel.enabled(level)) return;
  Batch batch(visit);
  write_new_step(batch, level, id, *ChannelOrigin(channel), step, content, {});
  batch.write();
}

void hold(Visit& visit, const Origin& origin, Text id, Text step, std::string_view part) {
  EventStore& store = Process::events();
  const EventStore::Identity identity{hash_of(id), hash_of(step), visit.thread().id};
  const Nanos now = visit.now().monotonic;
  const std::scoped_lock lock(store.mutex);
  if (!store.has_table()) return;

  Index index = store.find(identity.id, identity.thread);
  if (index != EventStore::kNone && store.identity(index).first_step == identity.first_step) {
    evict(visit, std::exchange(index, EventStore::kNone), "restarted");
  }
  // One step that could never be held must not cost the other events their place.
  const bool holdable = part.size() < EventStore::kCapacity / 2;
  if (index != EventStore::kNone) {
    if (holdable && make_room(visit, index, [&] { return store.append(index, part, now); })) return;
    evict(visit, index, "evicted");
  }
  InlineBuffer<512> parts;
  append_event(parts, visit.now(), identity.thread, origin, id, {});
  parts.append(part);
  const auto open = [&] {
    return store.open(identity, parts.view(), now, EventEntry::kDefaultStallTime) !=
           EventStore::kNone;
  };
  if (!holdable || !make_room(visit, EventStore::kNone, open)) {
    report_cut_short(visit, parts.view(), "evicted");
  }
}

}  // namespace

void event_log(const Channel& channel, Text id, Text step, const Content& content) noexcept {
  if (!channel.enabled(Level::critical)) return;
  guarded([&] {
    const SafeContent safe(content);
    Visit visit(Visit::Purpose::running_work);
    if (!visit) return;
    // An interrupted call may hold the store's lock.
    if (visit.interrupting()) return write_lone_step(visit, channel, Level::warn, id, step, *safe);
    const ChannelOrigin origin(channel);
    InlineBuffer<512> part;
    append_step(part, visit, *origin, step, *safe);
    hold(visit, *origin, id, step, part.view());
  });
}

void event_end(const Channel& channel, Level level, Text id, Text step,
               const Content& content) noexcept {
  if (!channel.enabled(Level::critical)) return;
  guarded([&] {
    const bool selected = channel.enabled(level);
    const Content nothing;
    const SafeContent safe(selected ? content : nothing);
    Visit visit;
    if (!visit) return;
    const auto write_alone = [&] { write_lone_step(visit, channel, level, id, step, *safe); };
    if (visit.interrupting()) return write_alone();

    EventStore& store = Process::events();
    const std::uint64_t hash = hash_of(id);
    const std::scoped_lock lock(store.mutex);
    Index index = store.find(hash, visit.thread().id);
    if (index == EventStore::kNone) index = store.oldest(hash);
    if (index == EventStore::kNone) return write_alone();
    // The steps stay in the store until they are written, so that a kill cannot lose them.
    if (selected) {
      Batch batch(visit);
      const StepTimes times = write_held_steps(batch, level, id, index);
      write_new_step(batch, level, id, *ChannelOrigin(channel), step, *safe, times);
      batch.write();
    }
    store.close(index);
  });
}

}  // namespace logcore

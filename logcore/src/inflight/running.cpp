#include "inflight/running.h"

#include "inflight/event_store.h"

namespace logcore {
namespace {

Running make_running(const Label& label, int thread, Nanos start, Span<Field> own) {
  InlineBuffer<512> fields;
  fields.append(label.fields);
  pack_fields(fields, own);
  return {thread,
          label.origin.component,
          std::string(label.origin.sub),
          std::string(label.name),
          std::string(fields.view()),
          start};
}

std::vector<Running> running_scopes(const Lane& lane) {
  const std::size_t used = std::min<std::size_t>(lane.used, lane.frames.size());
  const std::string copy(lane.frames.data(), used);
  std::vector<Running> scopes;
  Frame frame{};
  for (std::size_t at = 0; at + sizeof frame <= used; at += frame.size()) {
    std::memcpy(&frame, &copy[at], sizeof frame);
    const auto label =
        Label::checked(std::string_view(copy).substr(at + sizeof frame, frame.label_size));
    if (label && frame.ended == 0) {
      scopes.push_back(
          make_running(*label, lane.thread, frame.start, {field("depth", frame.depth)}));
    }
  }
  return scopes;
}

void add_gauges(Running& running, const Board& board) {
  InlineBuffer<512> fields;
  for (const GaugeEntry& gauge : board.gauges) {
    if (gauge.is_set != 0) pack_fields(fields, {field(gauge.name.view(), gauge.value.load())});
  }
  running.fields.insert(0, fields.view());  // first, so that the work's own fields win
}

Activity activity_of(const Board& board, bool is_event, std::uint32_t index) {
  if (!is_event) {
    const Lane& lane = board.lanes[index];
    const auto thread = static_cast<std::uint64_t>(lane.used > 0 ? lane.thread.load() : 0);
    return {false, index, thread, lane.progress, board.stall_time};
  }
  const EventEntry& entry = board.events.entries[index];
  const std::uint64_t serial = entry.serial;
  const bool has_own_time = entry.stall_time != EventEntry::kDefaultStallTime;
  return {true, index, serial, entry.progress,
          has_own_time ? entry.stall_time : board.stall_time.load()};
}

}  // namespace

Nanos elapsed(Nanos start, Nanos end) { return start >= 0 && end > start ? end - start : 0; }

std::vector<Activity> activities_on(const Board& board) {
  std::vector<Activity> activities;
  const auto add = [&](bool is_event, std::size_t used, std::size_t capacity) {
    for (std::uint32_t index = 0; index < std::min(used, capacity); ++index) {
      const Activity activity = activity_of(board, is_event, index);
      if (activity.identity != 0) activities.push_back(activity);
    }
  };
  add(true, board.events.entries_used, EventTable::kEntries);
  add(false, board.lanes_used, board.lanes.size());
  return activities;
}

std::vector<Running> running_in(const Board& board, const Activity& activity) {
  std::vector<Running> running;
  if (activity.is_event) {
    InlineBuffer<1024> parts;
    read_parts(board.events, activity.index, parts);
    if (auto event = running_event(parts.view())) running.push_back(std::move(*event));
  } else {
    running = running_scopes(board.lanes[activity.index]);
  }
  if (activity_of(board, activity.is_event, activity.index) != activity) running.clear();
  for (Running& work : running) add_gauges(work, board);
  return running;
}

std::vector<Running> all_running(const Board& board) {
  std::vector<Running> all;
  for (const Activity& activity : activities_on(board)) {
    std::ranges::move(running_in(board, activity), std::back_inserter(all));
  }
  std::ranges::stable_sort(all, {}, &Running::start);
  return all;
}

std::optional<Running> last_scope_if_idle(const Board& board) {
  const Lane* latest = nullptr;
  for (const Lane& lane :
       Span(board.lanes.data(), std::min<std::size_t>(board.lanes_used, board.lanes.size()))) {
    if (lane.thread != 0 && lane.used > 0) return std::nullopt;
    if (latest == nullptr || lane.progress > latest->progress) latest = &lane;
  }
  if (latest == nullptr) return std::nullopt;
  const std::string copy(latest->frames.data(), latest->frames.size());
  Frame frame{};
  std::memcpy(&frame, copy.data(), sizeof frame);
  const auto label = Label::checked(std::string_view(copy).substr(sizeof frame, frame.label_size));
  if (!label) return std::nullopt;
  Running last = make_running(*label, latest->thread, latest->progress, {});
  add_gauges(last, board);
  return last;
}

std::optional<Running> running_event(std::string_view parts) {
  if (!has_part(parts)) return std::nullopt;
  const PartView event = take_part(parts);
  const auto label = Label::checked(event.label);
  if (!label) return std::nullopt;

  InlineBuffer<1024> steps;
  steps.push_back('[');
  std::string_view last_step;
  int thread = event.thread;
  while (has_part(parts)) {
    const PartView step = take_part(parts);
    const auto step_label = Label::checked(step.label);
    if (!step_label) break;
    if (steps.size() > 1) steps.push_back(',');
    append_object(steps, step_label->fields,
                  {field("step", step_label->name), field("message", step.message),
                   duration_field("at_us", elapsed(event.time.monotonic, step.time.monotonic))},
                  true);
    last_step = step_label->name;
    thread = step.thread;
  }
  steps.push_back(']');
  return make_running(
      *label, thread, event.time.monotonic,
      {field("event", label->name), field("step", last_step), {"steps", json_value(steps.view())}});
}

}  // namespace logcore

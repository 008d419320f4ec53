#include "process/visit.h"

#include "process/sinks.h"
#include "text/message.h"
#include "text/names.h"

namespace logcore {
namespace {

bool is_held_back(const Record& record, Warnings warnings) {
  if (warnings != Warnings::each_once) return warnings == Warnings::none;
  static std::array<std::atomic<std::size_t>, 4096> shown{};  // two texts may share a place
  InlineBuffer<512> text;
  text.append(name_of(record.origin.component));
  text.append(record.origin.sub);
  append_message(text, record.content);
  const std::size_t hash = std::hash<std::string_view>()(text.view());
  return shown[hash % shown.size()].exchange(hash) == hash;
}

}  // namespace

void count_dropped() noexcept {
  if (known_thread_state != nullptr) known_thread_state->counts.dropped.add();
}

void Visit::refresh(Purpose purpose) {
  if (interrupting()) {
    // The interrupted call may be using the thread's settings and output, so both must stay.
    if (!thread().output) {
      thread().interrupted_settings = thread().settings;
      Process::Lock()->refresh_output(thread());
    }
  } else if (purpose == Purpose::record) {
    Process::Lock()->refresh_output(thread());
  } else {
    Process::Lock()->refresh_lane(thread());
  }
  now_ = system_now();
}

void Visit::check(Purpose purpose) {
  const Output::Condition condition = thread().output->check(now_);
  if (condition != Output::Condition::good) {
    Process::Lock()->mend(*thread().output, condition);
    refresh(purpose);
  }
  tell_losses();
}

void Visit::tell_losses() {
  if (!*this || thread().output->untold_losses == 0) return;
  const std::uint64_t lost = thread().output->untold_losses.exchange(0);
  const std::array fields{field("lost", lost)};
  const Content content("records were lost because the log could not be written", fields);
  const Record record{now_.wall, Level::warn, {Component::runtime, "log"}, content};
  LineBuffer line;
  encode(line, thread().id, record);
  if (lost > 0 && thread().output->write(line.view(), interrupting()) == Delivery::dropped) {
    thread().output->untold_losses += lost;
  }
}

[[gnu::noinline]] void Visit::encode_unusually(Buffer& lines, int author_thread,
                                               const Record& record) {
  ThreadState& state = thread();
  if (author_thread == state.id && state.handler_encoder) {
    const Discreet no_second_handler;
    state.handler_encoder->encode(lines, record);
  } else {
    Encoder(state.format, {state.author.rank, state.author.pid, author_thread})
        .encode(lines, record);
  }
}

[[gnu::always_inline]] inline void Visit::encode(Buffer& lines, int author_thread,
                                                 const Record& record) {
  ThreadState& state = thread();
  if (author_thread != state.id || !state.encoder || interrupting()) [[unlikely]] {
    encode_unusually(lines, author_thread, record);
  } else {
    state.encoder->encode(lines, record);
  }
}

void Batch::add(int author_thread, const Record& record) {
  ThreadState& state = visit_.thread();
  if (record.level >= Level::warn && is_held_back(record, state.settings->warnings)) return;
  visit_.encode(lines_, author_thread, record);
  ++count_;
  // An interrupted call may be inside a sink.
  const bool for_sinks = Sinks::any() && !visit_.interrupting();
  if (for_sinks || lines_.size() > kUsualSize) [[unlikely]]
    write();
  if (for_sinks) [[unlikely]]
    Sinks::deliver({state.author.rank, state.author.pid, author_thread}, record);
}

void Batch::write() {
  if (count_ == 0) return;
  ThreadState& state = visit_.thread();
  const Delivery delivery = state.output->write(lines_.view(), visit_.interrupting());
  const std::uint64_t count = std::exchange(count_, 0);
  lines_.shrink_to(0);
  if (delivery == Delivery::dropped) [[unlikely]] {
    state.counts.dropped.add(count);
    state.output->untold_losses += count;
    return;
  }
  state.counts.written.add(count);
  if (delivery == Delivery::after_waiting) state.counts.waited.add(count);
}

void Visit::write_as(int author_thread, const Record& record) {
  Batch batch(*this);
  batch.add(author_thread, record);
  batch.write();
}

// Such a name is ALL, has a sub-component of its own, or is no component at all.
void ChannelOrigin::resolve(std::string_view name, std::string_view sub) {
  const std::string_view first = name.substr(0, name.find('/'));
  const auto component = component_named(first);
  if (component || equal_ignoring_case(first, "ALL")) {
    name.remove_prefix(std::min(first.size() + 1, name.size()));
  }
  joined_.append(name);
  if (!name.empty() && !sub.empty()) joined_.push_back('/');
  joined_.append(sub);
  origin_ = {component.value_or(Component::app), joined_.view()};
}

void SafeContent::format() {
  append_message(message_, *content_);
  const BoundFields* bound = content_->bound;
  content_ = &formatted_.emplace(message_.view(), content_->fields);
  formatted_->bound = bound;
}

}  // namespace logcore

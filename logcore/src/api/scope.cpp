#include <logcore/scope.h>

#include "process/visit.h"
#include "text/names.h"

namespace logcore {
namespace {

constexpr std::array<KnownField, 3> kScopeFields{{{"dur_us", Value::Kind::duration},
                                                  {"depth", Value::Kind::natural},
                                                  {"error", Value::Kind::boolean}}};

}  // namespace

void Scope::begin(const Channel& channel, Level level, Text name, Span<Field> fields) noexcept {
  if (running_) end();
  if (level == Level::disabled || (!channel.watched() && !channel.enabled(level))) return;
  guarded([&] {
    // Before the clock is read: it is not the scope's work, and the copies below would stall on it.
    label_.shrink_to(0);
    begin_label(label_, *ChannelOrigin(channel), name);
    if (Presence::context_provider.load(std::memory_order_relaxed) != nullptr) {
      label_.append(Presence().context());
    }
    if (!fields.empty()) pack_fields(label_, fields);

    Visit visit(Visit::Purpose::running_work);
    if (!visit) return;
    ThreadState& thread = visit.thread();
    failed_ = false;
    level_ = level;
    verdict_ = channel.verdict;
    exceptions_ = thread.exceptions->uncaught;
    start_ = visit.now().monotonic;
    depth_ = thread.scopes.depth();
    thread_ = visit.interrupting() ? 0 : thread.id;
    frame_ =
        visit.interrupting() ? ScopeStack::kNoFrame : thread.scopes.begin(label_.view(), start_);
    if (frame_ == ScopeStack::kNoFrame || !thread.scopes.shown()) thread.counts.unnoted.add();
    running_ = true;
    if (channel.enabled(Level::trace)) [[unlikely]]
      mark(visit, "enter ");
  });
}

void Scope::add(Span<Field> fields) noexcept {
  if (!running_) return;
  const std::size_t size = label_.size();
  try {
    pack_fields(label_, fields);
  } catch (...) {
    label_.shrink_to(size);
  }
}

/// The usual end at level WARN, where a scope is only noted. False if there may be more to do.
inline bool Scope::end_unwritten() {
  ThreadState* thread = known_thread_state;
  if (static_cast<int>(level_) >= verdict_.threshold || !Presence::is_current(verdict_.serial) ||
      failed_ || thread == nullptr || thread->id != thread_ || thread->busy ||
      thread->exceptions->uncaught > exceptions_) {
    return false;
  }
  const Presence presence;
  thread->scopes.end(frame_, std::max(coarse_monotonic_now(), start_ + 1));
  return true;
}

[[gnu::flatten]] void Scope::end() noexcept {
  if (std::exchange(running_, false) && !end_unwritten()) end_with_record();
}

[[gnu::noinline]] void Scope::end_with_record() noexcept {
  guarded([&] {
    Visit visit;
    const Instant& now = visit.now();
    const bool same_thread = visit.thread().id == thread_ && !visit.interrupting();
    const bool failed =
        failed_ || (same_thread && visit.thread().exceptions->uncaught > exceptions_);
    const Level level = failed ? std::max(level_, Level::err) : level_;
    const Label label = Label::of(label_.view());
    const int threshold = visit.thread().settings_serial == verdict_.serial
                              ? verdict_.threshold
                              : visit.filter().threshold(label.origin);
    // The record comes first, so that a kill in between cannot make the scope vanish.
    if (visit && static_cast<int>(level) >= threshold) {
      guarded([&] {
        const auto own =
            known_fields<kScopeFields>(as_duration(now.monotonic - start_), depth_, true);
        // An `error` of the caller's says more than ours.
        const bool flagged = failed && !has_field(label.fields, "error");
        const Content content(label.name, {own.data(), flagged ? own.size() : own.size() - 1});
        visit.write({now.wall, level, label.origin, content, label.fields, true,
                     append_known_members<kScopeFields>});
        if (threshold == static_cast<int>(Level::trace)) mark(visit, "exit ");
      });
    }
    if (same_thread) [[likely]] {
      visit.thread().scopes.end(frame_, now.monotonic);
    } else if (thread_ != 0) {  // one that began in a sink or a signal handler has no frame
      const Process::Lock process;
      if (ThreadState* owner = process->threads.find(thread_)) {
        owner->scopes.end_from_elsewhere(frame_, now.monotonic);
      }
    }
  });
}

void Scope::mark(Visit& visit, Text word) {
  const Label label = Label::of(label_.view());
  InlineBuffer<128> message;
  message.append(word);
  message.append(label.name);
  const std::array own{field("depth", depth_)};
  visit.write({visit.now().wall, Level::trace, label.origin, Content(message.view(), own),
               label.fields, true});
}

}  // namespace logcore

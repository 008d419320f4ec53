#include "process/sinks.h"

#include <logcore/sink.h>

#include <map>
#include <stdexcept>

#include "process/visit.h"
#include "text/json.h"
#include "text/message.h"
#include "text/names.h"
#include "text/warning.h"

namespace logcore {
namespace {

constinit thread_local Text source_of_thread;
constinit thread_local bool thread_is_in_sink = false;

class AttachedSink {
 public:
  AttachedSink(Sink::Receive receive, Text except_source)
      : receive_(std::move(receive)), except_source_(except_source) {}

  void give(const SinkRecord& record) {
    // Before the lock: the source may hold a lock of its own that this sink is waiting for.
    if (!record.source.empty() && record.source == except_source_) return;
    const std::scoped_lock lock(calling_);
    if (stopped_) return;
    try {
      receive_(record);
    } catch (...) {
      if (!std::exchange(has_thrown_, true)) {
        warn("a sink threw; later errors of it are not shown: " + describe_exception());
      }
    }
  }

  /// Returns the function once no call is under way. A sink gets nothing: it would be waiting for
  /// itself, or for one that waits for it.
  Sink::Receive stop() {
    stopped_ = true;
    if (thread_is_in_sink) return nullptr;
    const std::scoped_lock lock(calling_);
    return std::exchange(receive_, nullptr);
  }

 private:
  std::mutex calling_;
  Sink::Receive receive_;
  std::string except_source_;
  std::atomic<bool> stopped_{false};
  bool has_thrown_ = false;
};

/// Its lock is never held while a sink runs, so sinks can come and go during a delivery.
class SinkTable {
 public:
  using Entry = std::pair<std::uint64_t, std::shared_ptr<AttachedSink>>;

  std::uint64_t add(std::shared_ptr<AttachedSink> sink) {
    static std::uint64_t last_id = 0;  // outlives a fork, so a parent's handles match nothing
    const std::scoped_lock lock(mutex_);
    sinks_.emplace(++last_id, std::move(sink));
    Sinks::count = sinks_.size();
    return last_id;
  }

  std::shared_ptr<AttachedSink> take(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    auto node = sinks_.extract(id);
    Sinks::count = sinks_.size();
    return node ? std::move(node.mapped()) : nullptr;
  }

  std::optional<Entry> after(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    const auto next = sinks_.upper_bound(id);
    return next == sinks_.end() ? std::nullopt : std::optional<Entry>(*next);
  }

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<AttachedSink>> sinks_;
};

SinkTable* sink_table = nullptr;  // never destroyed: threads may log during exit

/// A child leaves its parent's sinks untouched, since a thread that is gone may hold their locks.
void start_with_no_sinks() {
  Sinks::count = 0;
  sink_table = new SinkTable();
}

[[gnu::constructor]] void set_up_sinks() {
  start_with_no_sinks();
  ::pthread_atfork(nullptr, nullptr, start_with_no_sinks);
}

/// Cancellation unwinds as an exception does, and swallowing that one aborts the process.
class InsideSinks {
 public:
  InsideSinks() {
    ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
    thread_is_in_sink = true;
  }
  InsideSinks(const InsideSinks&) = delete;
  InsideSinks& operator=(const InsideSinks&) = delete;
  ~InsideSinks() {
    thread_is_in_sink = false;
    ::pthread_setcancelstate(cancel_state_, nullptr);
  }

 private:
  int cancel_state_ = 0;
};

}  // namespace

void Sinks::deliver(const Author& author, const Record& record) {
  InlineBuffer<512> message;
  append_message(message, record.content);
  InlineBuffer<512> fields;
  append_object(fields, record.inherited, record.content.fields, record.built_in);
  const SinkRecord shown{
      .time = std::chrono::system_clock::time_point(std::chrono::nanoseconds(record.time)),
      .level = record.level,
      .component = name_of(record.origin.component),
      .sub = record.origin.sub,
      .rank = author.rank == Author::kNoRank ? std::nullopt : std::optional(author.rank),
      .pid = author.pid,
      .tid = author.tid,
      .message = message.view(),
      .fields = fields.view(),
      .source = source_of_thread};
  const InsideSinks inside;
  for (auto entry = sink_table->after(0); entry; entry = sink_table->after(entry->first)) {
    entry->second->give(shown);
  }
}

Sink::Sink(Receive receive, Text except_source) {
  if (!receive) throw std::invalid_argument("a sink needs a function that takes a record");
  const Presence presence;  // so that a signal handler's record does not wait for our locks
  id_ = sink_table->add(std::make_shared<AttachedSink>(std::move(receive), except_source));
}

void Sink::remove() noexcept {
  if (id_ == 0) return;
  Receive stopped;  // destroyed last, since what it owns may log
  std::shared_ptr<AttachedSink> sink;
  guarded([&] {
    const Presence presence;
    sink = sink_table->take(std::exchange(id_, 0));
    if (sink) stopped = sink->stop();
  });
}

Source::Source(Text name) noexcept : outer_(std::exchange(source_of_thread, name)) {}

Source::~Source() { source_of_thread = outer_; }

bool in_sink() noexcept { return thread_is_in_sink; }

}  // namespace logcore

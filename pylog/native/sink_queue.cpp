#include "sink_queue.h"

#include <logcore/sink.h>
#include <pybind11/stl.h>

#include <condition_variable>
#include <deque>
#include <mutex>

#include "context.h"

namespace pylog {
namespace {

constexpr std::size_t kMostQueuedBytes = std::size_t{64} << 20;
constexpr std::size_t kBatchBytes = std::size_t{256} << 10;
constexpr const char* kFromSink = "sink";

/// A SinkRecord that owns its text.
struct QueuedRecord {
  explicit QueuedRecord(const logcore::SinkRecord& record)
      : microseconds(
            std::chrono::duration_cast<std::chrono::microseconds>(record.time.time_since_epoch())
                .count()),
        level(static_cast<int>(record.level)),
        rank(record.rank),
        pid(record.pid),
        tid(record.tid),
        component(record.component),
        sub(record.sub),
        message(record.message),
        fields(record.fields),
        source(record.source) {}

  std::size_t size() const { return sizeof *this + sub.size() + message.size() + fields.size(); }
  py::tuple to_python() const {
    return py::make_tuple(microseconds, level, component, py::bytes(sub), rank, pid, tid,
                          py::bytes(message), fields);
  }

  std::int64_t microseconds;
  int level;
  std::optional<int> rank;
  int pid, tid;
  std::string component, sub, message, fields, source;
};

struct SinkQueue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<QueuedRecord> records;
  std::size_t bytes = 0;
  std::uint64_t queued = 0;  // ever
  std::uint64_t missed = 0;  // since the last take
  bool open = false;
  logcore::Sink sink;  // guarded by the GIL
};

SinkQueue* sink_queue = nullptr;  // never destroyed: threads may log during exit
thread_local bool is_deliverer = false;

void enqueue(const logcore::SinkRecord& given) {
  if (is_deliverer) return;  // a sink that logs would feed itself for ever
  QueuedRecord record(given);
  const std::scoped_lock lock(sink_queue->mutex);
  // An empty queue takes a record of any size, so a miss always has a later take to report it.
  if (sink_queue->bytes > 0 && sink_queue->bytes + record.size() > kMostQueuedBytes) {
    ++sink_queue->missed;
    return;
  }
  sink_queue->bytes += sink_queue->records.emplace_back(std::move(record)).size();
  ++sink_queue->queued;
  sink_queue->changed.notify_one();
}

void set_queue_open(bool open) {
  if (open == sink_queue->open) return;
  sink_queue->sink = open ? logcore::Sink(enqueue, kFromSink) : logcore::Sink();
  const std::scoped_lock lock(sink_queue->mutex);
  sink_queue->open = open;
  sink_queue->changed.notify_one();
}

/// Waits for records; there are none only once the queue is closed.
py::tuple take_queued() {
  is_deliverer = true;
  std::vector<QueuedRecord> batch;
  std::uint64_t missed = 0;
  without_gil([&] {
    SinkQueue& queue = *sink_queue;
    std::unique_lock lock(queue.mutex);
    queue.changed.wait(lock, [&] { return !queue.records.empty() || !queue.open; });
    const std::size_t before = queue.bytes;
    for (; !queue.records.empty() && before - queue.bytes < kBatchBytes;
         queue.records.pop_front()) {
      queue.bytes -= batch.emplace_back(std::move(queue.records.front())).size();
    }
    missed = std::exchange(queue.missed, 0);
  });
  py::list records;
  for (const QueuedRecord& record : batch)
    records.append(py::make_tuple(py::bytes(record.source), record.to_python()));
  return py::make_tuple(records, missed);
}

std::uint64_t queued_count() {
  const std::scoped_lock lock(sink_queue->mutex);
  return sink_queue->queued;
}

/// Calls a logger's method, with its record marked as coming from `source`.
void write_from(std::string_view source, py::handle method, py::handle message,
                const py::dict& fields) {
  const logcore::Source marked(source);
  PyObject* const argument = message.ptr();
  const auto result = py::reinterpret_steal<py::object>(
      PyObject_VectorcallDict(method.ptr(), &argument, 1, fields.ptr()));
  if (!result) throw py::error_already_set();
}

void start_without_sinks() {
  sink_queue = new SinkQueue();
  is_deliverer = false;
}

}  // namespace

void add_sink_queue(py::module_& module) {
  start_without_sinks();
  ::pthread_atfork(nullptr, nullptr, start_without_sinks);  // a child has no delivering thread
  module.attr("FROM_SINK") = py::bytes(kFromSink);
  module.def("set_queue_open", set_queue_open);
  module.def("take_queued", take_queued);
  module.def("queued_count", queued_count);
  module.def("write_from", write_from);
}

}  // namespace pylog

#include "sink_queue.h"

#include <logcore/sink.h>

#include <condition_variable>
#include <mutex>

#include "context.h"

namespace pylog {
namespace {

constexpr std::size_t kMostQueuedBytes = std::size_t{64} << 20;

struct SinkQueue {
  std::mutex mutex;
  std::condition_variable changed;
  std::string lines;
  std::uint64_t queued = 0;  // ever
  std::uint64_t missed = 0;  // since the last take
  bool open = false;
};

SinkQueue* sink_queue = nullptr;  // never destroyed: threads may log during exit
thread_local bool is_deliverer = false;

void enqueue(logcore::Text line) noexcept {
  if (is_deliverer) return;  // a sink that logs would feed itself for ever
  const std::scoped_lock lock(sink_queue->mutex);
  if (!sink_queue->open) return;
  if (sink_queue->lines.size() + line.size() > kMostQueuedBytes) {
    ++sink_queue->missed;
    return;
  }
  sink_queue->lines.append(line);
  ++sink_queue->queued;
  sink_queue->changed.notify_one();
}

/// The queue's memory is reserved now, untouched, so that `enqueue` cannot fail.
void set_queue_open(bool open) {
  const std::scoped_lock lock(sink_queue->mutex);
  if (open) sink_queue->lines.reserve(kMostQueuedBytes);
  sink_queue->open = open;
  sink_queue->changed.notify_one();
  logcore::set_sink(open ? enqueue : nullptr);
}

/// Waits for lines; there are none only once the queue is closed.
py::tuple take_queued() {
  is_deliverer = true;
  std::string lines;
  std::uint64_t missed = 0;
  without_gil([&] {
    std::unique_lock lock(sink_queue->mutex);
    sink_queue->changed.wait(lock, [] { return !sink_queue->lines.empty() || !sink_queue->open; });
    lines = sink_queue->lines;
    sink_queue->lines.clear();
    missed = std::exchange(sink_queue->missed, 0);
  });
  return py::make_tuple(py::bytes(lines), missed);
}

std::uint64_t queued_count() {
  const std::scoped_lock lock(sink_queue->mutex);
  return sink_queue->queued;
}

void start_without_sinks() {
  logcore::set_sink(nullptr);
  sink_queue = new SinkQueue();
  is_deliverer = false;
}

}  // namespace

void add_sink_queue(py::module_& module) {
  start_without_sinks();
  ::pthread_atfork(nullptr, nullptr, start_without_sinks);  // a child has no delivering thread
  module.def("set_queue_open", set_queue_open);
  module.def("take_queued", take_queued);
  module.def("queued_count", queued_count);
}

}  // namespace pylog

#include "queue.h"

#include <logcore/log.h>

namespace xpurt {
namespace {

using logcore::field;

// On the CPU, oneDNN's primitives are host tasks, and SYCL's cost to submit one grows with the
// number still queued: from microseconds to milliseconds with a few thousand.
constexpr std::uint64_t kMaxInFlight = 64;

void throw_first(const sycl::exception_list& errors) {
  if (errors.size() > 0) std::rethrow_exception(*errors.begin());
}

bool finished(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

/// Only for a finished event: SYCL would wait for any other.
template <class From, class To>
std::chrono::nanoseconds time_between(const sycl::event& event) {
  const auto elapsed = event.get_profiling_info<To>() - event.get_profiling_info<From>();
  // The submit time is the host's estimate of the device's clock, so it can come out late.
  return std::chrono::nanoseconds(std::max<std::int64_t>(0, static_cast<std::int64_t>(elapsed)));
}

}  // namespace

// Profiling cannot be switched on later, and DEBUG can.
Queue::Queue(const sycl::context& context, const sycl::device& device)
    : queue_(context, device, throw_first,
             {sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()}) {}

std::uint64_t Queue::launch(Operator& op, const Submit& submit) {
  if (launched_ >= kMaxInFlight) wait_for(launched_ - kMaxInFlight + 1);

  const std::lock_guard lock(mutex_);
  const auto start = std::chrono::steady_clock::now();
  sycl::event event = submit(queue_);
  const auto submit_time = std::chrono::steady_clock::now() - start;
  const std::uint64_t number = ++launched_;
  retire_finished();
  in_flight_.push_back({number, op.label(), std::move(event), submit_time});
  op.note({field("launch", number)});
  return number;
}

// One launch at a time, so that a stall record names the one that hangs.
void Queue::wait_for(std::uint64_t number) {
  std::unique_lock lock(mutex_);
  retire_finished();
  while (!in_flight_.empty() && in_flight_.front().number <= number) {
    Launch oldest = in_flight_.front();
    lock.unlock();
    {
      IPEX_SCOPE(DEBUG, "OPS", "sycl", "wait", field("op", oldest.label.name),
                 field("inputs", oldest.label.inputs), field("device", kDeviceLabel),
                 field("launch", oldest.number));
      oldest.event.wait();
    }
    lock.lock();
    retire_finished();
  }
  lock.unlock();
  queue_.throw_asynchronous();
}

void Queue::wait_for_all() { wait_for(launched_); }

void Queue::retire_finished() {
  using sycl::info::event_profiling::command_end;
  using sycl::info::event_profiling::command_start;
  using sycl::info::event_profiling::command_submit;
  for (; !in_flight_.empty() && finished(in_flight_.front().event); in_flight_.pop_front()) {
    const Launch& done = in_flight_.front();
    IPEX_DEBUG_LOG("OPS", ops_channel(done.label.library).sub, "kernel",
                   field("op", done.label.name), field("inputs", done.label.inputs),
                   field("device", kDeviceLabel), field("launch", done.number),
                   field("submit_us", done.submit_time),
                   field("wait_us", time_between<command_submit, command_start>(done.event)),
                   field("device_us", time_between<command_start, command_end>(done.event)));
  }
}

}  // namespace xpurt

// An in-order SYCL queue that knows what is in flight on it.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <sycl/sycl.hpp>

#include "operator.h"

namespace xpurt {

/// Thread-safe. It waits at the same places whatever is being logged.
class Queue {
 public:
  /// Puts one command on the queue. Only one runs at a time, as oneDNN's streams need.
  using Submit = std::function<sycl::event(sycl::queue&)>;

  Queue(const sycl::context& context, const sycl::device& device);

  /// Returns the launch's number. It waits only if the queue is full.
  std::uint64_t launch(Operator& op, const Submit& submit);
  /// Waits for launch `number` and those before it.
  void wait_for(std::uint64_t number);
  void wait_for_all();

  sycl::queue& native() noexcept { return queue_; }

 private:
  struct Launch {
    std::uint64_t number;
    Label label;
    sycl::event event;
    std::chrono::nanoseconds submit_time;
  };

  /// Forgets finished launches and logs their times. Needs the lock, and never waits.
  void retire_finished();

  sycl::queue queue_;
  std::mutex mutex_;
  std::deque<Launch> in_flight_;
  std::atomic<std::uint64_t> launched_{0};
};

}  // namespace xpurt

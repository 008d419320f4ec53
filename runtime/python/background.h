// One thread for work beside the caller's. Starting a thread for each job would take 0.1 ms.
#pragma once

#include <sched.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace xpurt::python {

/// Runs jobs in their order. A forked child must not use it.
class Background {
 public:
  /// Starts the thread on the first call. It is never ended, and sleeps while it has no job.
  static Background& get() {
    static auto* const only = new Background;
    return *only;
  }

  /// `job` must not throw.
  void add(std::function<void()> job) {
    {
      const std::lock_guard lock(mutex_);
      jobs_.push_back(std::move(job));
    }
    has_jobs_.notify_one();
  }

 private:
  Background() {
    std::thread([this] { serve(); }).detach();
  }

  [[noreturn]] void serve() {
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_BATCH, &no_priority);  // so as not to take its caller's core
    while (true) {
      std::unique_lock lock(mutex_);
      has_jobs_.wait(lock, [&] { return !jobs_.empty(); });
      const std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_jobs_;
  std::deque<std::function<void()>> jobs_;
};

}  // namespace xpurt::python

// Limits the CPU threads of one launch.
#pragma once

#include <memory>
#include <sycl/queue.hpp>
#include <vector>

namespace xpurt {

/// A sub-device of the CPU would still use every core. But oneDNN, oneMKL and Intel's CPU driver
/// all take their threads from oneTBB, so host tasks set its limit around the work.
class ThreadLimit {
 public:
  ThreadLimit(sycl::queue& queue, int threads, const std::vector<sycl::event>& after);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  /// Lifts the limit if the work could not be submitted.
  ~ThreadLimit();

  /// The work must run after this.
  const sycl::event& start() const noexcept { return start_; }
  /// The end of the limit. Wait for this, and not for the work.
  sycl::event lift_after(const sycl::event& work);
  /// Likewise for kernels and copies, but never host tasks, which it would keep from running.
  sycl::event lift_after_driver_work(const sycl::event& work);

 private:
  struct Control;

  sycl::queue& queue_;
  int threads_;
  std::shared_ptr<Control> control_;
  sycl::event start_;
};

}  // namespace xpurt

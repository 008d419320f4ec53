#include "thread_limit.h"

#include <logcore/log.h>
#include <oneapi/tbb/global_control.h>
#include <xpurt/logged/launch.h>

#include <optional>
#include <thread>

namespace xpurt {

struct ThreadLimit::Control {
  std::optional<tbb::global_control> limit;
};

ThreadLimit::ThreadLimit(sycl::queue& queue, int threads, const std::vector<sycl::event>& after)
    : queue_(queue),
      threads_(threads),
      control_(std::make_shared<Control>()),
      start_(queue.submit([&](sycl::handler& handler) {
        handler.depends_on(after);
        handler.host_task([control = control_, threads] {
          control->limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
        });
      })) {}

ThreadLimit::~ThreadLimit() {
  try {
    if (control_ != nullptr) lift_after(start_).wait();
  } catch (const std::exception& error) {
    IPEX_ERR_LOG("RUNTIME", "stream", "a limit on threads could not be lifted: {}", error.what());
  }
}

sycl::event ThreadLimit::lift_after(const sycl::event& work) {
  return queue_.submit([&](sycl::handler& handler) {
    handler.depends_on(work);
    handler.host_task([control = std::move(control_)] { control->limit.reset(); });
  });
}

// The driver always gets one of oneTBB's workers, and a thread that waits for it joins in. So to
// keep to one thread, the end is polled, from a queue that does not wait for the work first.
sycl::event ThreadLimit::lift_after_driver_work(const sycl::event& work) {
  if (threads_ > 1) return lift_after(work);
  static auto* const aside = new sycl::queue(queue_.get_context(), queue_.get_device());
  return aside->submit([&](sycl::handler& handler) {
    handler.depends_on(start_);
    handler.host_task([work, control = std::move(control_)] {
      constexpr std::chrono::microseconds kLongestPause(1000);
      for (std::chrono::microseconds pause(20); !logged::finished(work);
           pause = std::min(pause * 2, kLongestPause)) {
        std::this_thread::sleep_for(pause);
      }
      control->limit.reset();
    });
  });
}

}  // namespace xpurt

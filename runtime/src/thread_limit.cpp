#include "thread_limit.h"

#include <logcore/log.h>
#include <oneapi/tbb/global_control.h>

#include <optional>

namespace xpurt {

struct ThreadLimit::Control {
  std::optional<tbb::global_control> limit;
};

ThreadLimit::ThreadLimit(sycl::queue& queue, int threads, const std::vector<sycl::event>& after)
    : queue_(queue),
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

}  // namespace xpurt

// Logs your own SYCL submissions. Header-only: it needs logcore and SYCL, not libxpurt.
//
// Any thread may call these. They add no wait and no command to a queue, and throw only what the
// call that they stand for throws.
#pragma once

#include <xpurt/logged/launch.h>

#include <list>
#include <mutex>
#include <optional>
#include <sycl/sycl.hpp>

namespace xpurt::logged {
namespace detail {

template <class Step>
void without_throwing(const Step& step) noexcept {
  try {
    step();
  } catch (...) {  // NOLINT(bugprone-empty-catch): a record is not worth the caller's work
  }
}

/// Launches whose `kernel` record is still to be written.
class Unreported {
 public:
  /// Never destroyed, since SYCL may be gone by then.
  static Unreported& get() {
    static auto* const only = new Unreported;
    return *only;
  }

  void add(Launch launch) {
    const std::lock_guard lock(mutex_);
    launches_.push_back(std::move(launch));
  }

  /// Without `thorough` it stops at the first that is unfinished, so that a launch costs the same
  /// however many are queued.
  void report_finished(bool thorough) {
    const std::lock_guard lock(mutex_);
    for (auto each = launches_.begin(); each != launches_.end();) {
      bool done = true;
      without_throwing([&] {
        done = finished(each->event);
        if (done) each->report();
      });
      if (!done && !thorough) return;
      each = done ? launches_.erase(each) : std::next(each);
    }
  }

 private:
  std::mutex mutex_;
  std::list<Launch> launches_;
};

inline Label make_label(const char* library, logcore::Text name, const sycl::queue& queue) {
  const char* device = queue.get_device().is_cpu() ? "sycl:cpu" : "sycl:gpu";
  return {library, std::string(name), {}, device, nullptr};
}

template <class Work>
auto noting_errors(logcore::Scope& scope, Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    scope.add({logcore::field("reason", error.what())});
    throw;
  }
}

/// `describe()` gives the Label, and is called only if the channel is on.
template <class Describe, class Submit>
sycl::event run(const logcore::Channel& channel, const sycl::queue& queue, const Describe& describe,
                logcore::Span<logcore::Field> fields, Submit& submit) {
  std::optional<Label> label;
  if (channel.watched()) without_throwing([&] { label.emplace(describe()); });
  if (!label) return submit();
  without_throwing([] { Unreported::get().report_finished(false); });

  logcore::Scope scope;
  begin(scope, channel, logcore::Level::info, *label, "launch");
  scope.add(fields);
  const bool profiled = queue.has_property<sycl::property::queue::enable_profiling>();
  const Launch launch = Launch::of([&] { return noting_errors(scope, submit); }, *label, profiled);
  scope.add({logcore::field("launch", launch.number)});
  if (channel.enabled(logcore::Level::debug)) {
    without_throwing([&] { Unreported::get().add(launch); });
  }
  return launch.event;
}

}  // namespace detail

/// Logs any call that puts work on `queue` and returns its event, such as one of oneMKL's.
template <class Submit>
sycl::event call(const sycl::queue& queue, logcore::Text name, Submit&& submit,
                 logcore::Span<logcore::Field> fields = {}) {
  const auto describe = [&] { return detail::make_label("sycl", name, queue); };
  return detail::run(sycl_channel(), queue, describe, fields, submit);
}

/// In place of `queue.submit(command_group)`.
template <class CommandGroup>
sycl::event submit(sycl::queue& queue, logcore::Text name, CommandGroup&& command_group,
                   logcore::Span<logcore::Field> fields = {}) {
  return call(
      queue, name, [&] { return queue.submit(std::forward<CommandGroup>(command_group)); }, fields);
}

/// In place of `queue.wait_and_throw()`. It then writes the `kernel` records of finished work.
inline void wait(sycl::queue& queue) {
  const auto work = [&] { queue.wait_and_throw(); };
  logcore::Scope scope;
  if (const logcore::Channel channel = sycl_channel(); channel.watched()) {
    detail::without_throwing([&] {
      begin(scope, channel, logcore::Level::info, detail::make_label("sycl", "synchronize", queue),
            "completion");
    });
  }
  detail::noting_errors(scope, work);
  detail::without_throwing([] { detail::Unreported::get().report_finished(true); });
}

}  // namespace xpurt::logged

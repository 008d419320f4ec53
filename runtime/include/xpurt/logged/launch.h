// Work that has been queued, and the records about its end. Header-only.
#pragma once

#include <logcore/write.h>
#include <xpurt/logged/label.h>

#include <algorithm>
#include <chrono>
#include <sycl/event.hpp>

namespace xpurt::logged {

/// Never waits.
inline bool finished(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

struct Launch {
  std::uint64_t number;
  Label label;
  sycl::event event;
  std::chrono::nanoseconds submit_time;
  bool profiled;  // whether the queue has enable_profiling

  /// Calls `submit`, which returns the work's event.
  template <class Submit>
  static Launch of(const Submit& submit, const Label& label, bool profiled) {
    using Clock = std::chrono::steady_clock;
    const bool timed = logcore::any_enabled(logcore::Level::debug);  // or nobody reads it
    const auto start = timed ? Clock::now() : Clock::time_point();
    sycl::event event = submit();
    const auto submit_time = timed ? Clock::now() - start : Clock::duration();
    return {next_launch_number(), label, std::move(event), submit_time, profiled};
  }

  /// Writes the `kernel` record. Only for finished work: SYCL would wait for any other.
  void report() const {
    using logcore::field;
    namespace at = sycl::info::event_profiling;
    if (!logcore::any_enabled(logcore::Level::debug)) return;
    const logcore::Channel channel = logcore::channel("OPS", label.library);
    if (!channel.enabled(logcore::Level::debug)) return;
    const auto write = [&](const auto&... times) {
      logcore::write(channel, logcore::Level::debug,
                     {"kernel", LabelFields(label, field("op", label.name), field("launch", number),
                                            field("submit_us", submit_time), times...)});
    };
    if (!profiled) return write();
    write(field("wait_us", time_between<at::command_submit, at::command_start>()),
          field("device_us", time_between<at::command_start, at::command_end>()));
  }

  /// Starts the record of a wait for this launch and those after it up to number `through`, so
  /// that a stall or a death names it.
  void begin_wait(logcore::Scope& scope, std::uint64_t through) const noexcept {
    using logcore::field;
    scope.begin(sycl_channel(), logcore::Level::debug, "wait",
                LabelFields(label, field("op", label.name), field("launch", number),
                            field("through", through)));
  }

 private:
  template <class From, class To>
  std::chrono::nanoseconds time_between() const {
    const auto elapsed = event.get_profiling_info<To>() - event.get_profiling_info<From>();
    // The submit time is the host's estimate of the device's clock, so it can come out late.
    return std::chrono::nanoseconds(std::max<std::int64_t>(0, static_cast<std::int64_t>(elapsed)));
  }
};

}  // namespace xpurt::logged

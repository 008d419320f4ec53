// One stream: a SYCL queue that knows what is in flight on it.
//
// To run something, from any thread:
//
//   Operator::run(Library::dnnl, "name", {input, {&shape, "bf16"}}, [&](Operator& op) {
//     const Buffer output = Device::get().allocator.allocate(bytes);
//     Queue& queue = Queue::current();
//     const Ticket ticket = queue.launch(op, {input.block()}, {output.get()},
//         [&](const Events& after) { return execute(work, queue.dnnl_stream(), ..., after); });
//     queue.wait_for(ticket);  // only if the host needs the result
//   });
//
// Buffers may be dropped as soon as `launch` returns. Memory that is not the allocator's, such as
// the host's, must outlive the work, so wait for it.
#pragma once

#include <xpurt/logged/launch.h>
#include <xpurt/stream.h>

#include <deque>
#include <functional>
#include <memory_resource>
#include <mutex>
#include <oneapi/dnnl/dnnl_sycl.hpp>

#include "operator.h"
#include "usage.h"

namespace xpurt {

using Events = std::vector<sycl::event>;

/// Thread-safe, and never destroyed. It waits for the same work whatever is being logged.
class Queue {
 public:
  /// Queues work that starts after all of `after`, and returns an event for the end of all of it.
  /// The queue may be out of order. Only one Submit runs at a time in the process, as oneDNN's
  /// streams need; it may allocate and free, but not launch.
  using Submit = std::function<sycl::event(const Events& after)>;
  /// Nulls are left out. A vector of `Usage*` converts.
  using Uses = logcore::Span<Usage*>;

  /// The calling thread's stream. The caller holds a DeviceUse, as it does inside an Operator.
  static Queue& current();

  Queue(const dnnl::engine& engine, std::string label, const StreamOptions& options);

  /// Runs `submit`, after the last write of what it reads and every use of what it writes, on
  /// whichever streams those are. The host waits only if the queue is full.
  Ticket launch(Operator& op, Uses reads, Uses writes, const Submit& submit);
  /// Copies between the host and `memory`, and waits. `inward` says that `memory` is the target.
  void copy(Operator& op, Usage& memory, bool inward, void* target, const void* source,
            std::size_t bytes);
  /// Waits for one of this queue's launches, and throws what failed asynchronously.
  void wait_for(const Ticket& ticket);
  /// Likewise for all of them.
  void wait_for_all();

  /// Only for a Submit, and to be asked for inside it: they change when DEBUG comes on or off.
  sycl::queue& native() noexcept { return lanes_[profiled_ ? 1 : 0].queue; }
  dnnl::stream& dnnl_stream() noexcept { return lanes_[profiled_ ? 1 : 0].stream; }

  const std::string& label() const noexcept { return label_; }
  const StreamOptions& options() const noexcept { return options_; }

  // The rest is for the allocator.

  /// Whether work submitted here now is sure to start after every use so far.
  bool follows(const Usage& usage) const noexcept;
  /// Forgets finished launches and logs their times. It never waits.
  void retire_finished();
  /// The last launch so far.
  Ticket last() noexcept { return {this, last_}; }
  /// Makes `used` one of the writes of the Submit that this thread is in. False if it is in none.
  static bool add_to_running_submit(std::shared_ptr<Usage> used);

 private:
  /// Profiling doubles the cost of a small launch and is fixed when a SYCL queue is made, so a
  /// stream has one queue without it, and one with it for DEBUG.
  struct Lane {
    Lane(const dnnl::engine& engine, const StreamOptions& options, bool profiled);
    sycl::queue queue;
    dnnl::stream stream;
  };

  struct InFlight {
    InFlight(logged::Launch started, bool is_large) : launch(std::move(started)), large(is_large) {}

    logged::Launch launch;
    bool large;
    std::optional<sycl::event> limit_lifted;  // if threads were limited for it

    const sycl::event& end() const noexcept { return limit_lifted ? *limit_lifted : launch.event; }
  };

  bool follows(const Ticket& ticket) const noexcept;
  Events dependencies(Uses reads, Uses writes) const;
  /// Adds the ends of the unfinished launches with numbers from `first` to `last`.
  void collect(std::uint64_t first, std::uint64_t last, Events& events);
  void choose_lane(bool profiled, Events& after);
  InFlight submit_now(const Operator& op, const Submit& submit, const Events& after);
  void wait_between(std::uint64_t first, std::uint64_t last);
  void make_room();

  const std::string label_;
  const StreamOptions options_;
  std::array<Lane, 2> lanes_;
  std::atomic<bool> profiled_{false};  // the lane of the Submit that is running
  std::mutex mutex_;                   // for in_flight_; no other lock of ours is taken under it
  std::pmr::unsynchronized_pool_resource pool_;  // or each launch would allocate
  std::pmr::deque<InFlight> in_flight_{&pool_};
  std::atomic<std::uint64_t> last_{0};
  std::atomic<std::uint64_t> retired_{0};  // every launch up to this number is finished
};

}  // namespace xpurt

#include "queue.h"

#include "thread_limit.h"

namespace xpurt {
namespace {

// On the CPU, oneDNN's primitives are host tasks, and SYCL's cost to submit one grows with the
// number still queued: from microseconds to milliseconds with a few thousand.
constexpr std::size_t kMaxInFlight = 64;

/// Guards every Usage that launches can reach. It is taken before the allocator's lock.
std::mutex launch_mutex;

/// A limit on threads holds for the whole process, so limited launches write this and the others
/// read it. Never destroyed, like the device.
Usage& thread_pool = *new Usage;

thread_local std::vector<std::shared_ptr<Usage>>* added_writes = nullptr;

/// Gathers what oneDNN Graph allocates on the way through a Submit.
struct RunningSubmit {
  RunningSubmit() { added_writes = &writes; }
  RunningSubmit(const RunningSubmit&) = delete;
  RunningSubmit& operator=(const RunningSubmit&) = delete;
  ~RunningSubmit() { added_writes = nullptr; }

  std::vector<std::shared_ptr<Usage>> writes;
};

void throw_first(const sycl::exception_list& errors) {
  if (errors.size() > 0) std::rethrow_exception(*errors.begin());
}

sycl::queue make_queue(const dnnl::engine& engine, const StreamOptions& options) {
  namespace priority = sycl::ext::oneapi::property::queue;
  const auto with = [&](auto... properties) {
    // Profiling cannot be switched on later, and DEBUG can.
    return sycl::queue(dnnl::sycl_interop::get_context(engine),
                       dnnl::sycl_interop::get_device(engine), throw_first,
                       {sycl::property::queue::enable_profiling(), properties...});
  };
  const auto with_priority = [&](auto... order) {
    if (options.priority < 0) return with(priority::priority_high(), order...);
    if (options.priority > 0) return with(priority::priority_low(), order...);
    return with(order...);
  };
  return options.parallel ? with_priority() : with_priority(sycl::property::queue::in_order());
}

void note_read(Usage& usage, const Ticket& ticket) {
  for (Ticket& read : usage.reads) {
    if (read.queue != ticket.queue) continue;
    read = ticket;
    return;
  }
  usage.reads.push_back(ticket);
}

void note_write(Usage& usage, const Ticket& ticket) {
  usage.write = ticket;
  usage.reads.clear();
}

}  // namespace

Queue::Queue(const dnnl::engine& engine, std::string label, const StreamOptions& options)
    : label_(std::move(label)),
      options_(options),
      queue_(make_queue(engine, options)),
      dnnl_stream_(dnnl::sycl_interop::make_stream(engine, queue_)) {}

Ticket Queue::launch(Operator& op, Uses reads, Uses writes, const Submit& submit) {
  make_room();
  const std::lock_guard launching(launch_mutex);
  RunningSubmit running;
  InFlight started = submit_now(op, submit, dependencies(reads, writes));
  const Ticket ticket{this, started.launch.number};
  {
    const std::lock_guard lock(mutex_);
    in_flight_.push_back(std::move(started));
    last_ = ticket.number;
  }
  for (Usage* usage : reads) {
    if (usage != nullptr) note_read(*usage, ticket);
  }
  for (Usage* usage : writes) {
    if (usage != nullptr) note_write(*usage, ticket);
  }
  for (const auto& usage : running.writes) note_write(*usage, ticket);
  (options_.cores ? note_write : note_read)(thread_pool, ticket);
  op.note({logcore::field("launch", ticket.number)});
  return ticket;
}

Queue::InFlight Queue::submit_now(const Operator& op, const Submit& submit, const Events& after) {
  const auto timed = [&](const Events& events) {
    return logged::Launch::of([&] { return submit(events); }, op.label(), true);
  };
  if (!options_.cores) {
    logged::Launch launch = timed(after);
    sycl::event end = launch.event;
    return {std::move(launch), std::move(end)};
  }
  ThreadLimit limit(queue_, *options_.cores, after);
  logged::Launch launch = timed({limit.start()});
  sycl::event end = limit.lift_after(launch.event);
  return {std::move(launch), std::move(end)};
}

bool Queue::add_to_running_submit(std::shared_ptr<Usage> used) {
  if (added_writes != nullptr) added_writes->push_back(std::move(used));
  return added_writes != nullptr;
}

bool Queue::follows(const Ticket& ticket) const noexcept {
  return ticket.queue == nullptr || (ticket.queue == this && !options_.parallel) ||
         ticket.number <= ticket.queue->retired_;
}

bool Queue::follows(const Usage& usage) const noexcept {
  return follows(usage.write) && std::all_of(usage.reads.begin(), usage.reads.end(),
                                             [&](const Ticket& read) { return follows(read); });
}

Events Queue::dependencies(Uses reads, Uses writes) const {
  Events after;
  const auto add = [&](const Usage* usage, bool writing) {
    if (usage == nullptr) return;
    const Ticket& write = usage->write;
    if (!follows(write)) write.queue->collect(write.number, write.number, after);
    if (!writing) return;
    for (const Ticket& read : usage->reads) {
      if (follows(read)) continue;
      read.queue->collect(read.queue->options_.parallel ? 0 : read.number, read.number, after);
    }
  };
  for (const Usage* usage : reads) add(usage, false);
  for (const Usage* usage : writes) add(usage, true);
  add(&thread_pool, options_.cores.has_value());
  return after;
}

void Queue::collect(std::uint64_t first, std::uint64_t last, Events& events) {
  const std::lock_guard lock(mutex_);
  for (const InFlight& each : in_flight_) {
    if (first <= each.launch.number && each.launch.number <= last) events.push_back(each.end);
  }
}

void Queue::make_room() {
  retire_finished();
  std::unique_lock lock(mutex_);
  if (in_flight_.size() < kMaxInFlight) return;
  const std::uint64_t oldest = in_flight_[in_flight_.size() - kMaxInFlight].launch.number;
  lock.unlock();
  wait_between(0, oldest);
}

void Queue::wait_for(const Ticket& ticket) {
  wait_between(options_.parallel ? ticket.number : 0, ticket.number);
}

void Queue::wait_for_all() { wait_between(0, last_); }

// One launch at a time, so that a stall record names the one that hangs.
void Queue::wait_between(std::uint64_t first, std::uint64_t last) {
  while (true) {
    retire_finished();
    std::unique_lock lock(mutex_);
    const auto next = std::find_if(in_flight_.begin(), in_flight_.end(), [&](const InFlight& each) {
      return each.launch.number >= first;
    });
    if (next == in_flight_.end() || next->launch.number > last) break;
    InFlight awaited = *next;
    lock.unlock();
    logcore::Scope scope;
    awaited.launch.begin_wait(scope);
    awaited.end.wait();
    first = awaited.launch.number + 1;
  }
  queue_.throw_asynchronous();
}

void Queue::retire_finished() {
  const std::lock_guard lock(mutex_);
  while (!in_flight_.empty() && logged::finished(in_flight_.front().end)) {
    const logged::Launch done = std::move(in_flight_.front().launch);
    in_flight_.pop_front();
    retired_ = done.number;
    done.report();
  }
}

}  // namespace xpurt

#include "queue.h"

#include <numeric>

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

/// A property_list cannot grow, so each step passes on those chosen so far.
sycl::property_list properties_of(const StreamOptions& options, bool profiled) {
  namespace hint = sycl::ext::oneapi::property::queue;
  const auto with_priority = [&](auto... chosen) -> sycl::property_list {
    if (options.priority < 0) return {hint::priority_high(), chosen...};
    if (options.priority > 0) return {hint::priority_low(), chosen...};
    return {chosen...};
  };
  const auto with_order = [&](auto... chosen) {
    return options.parallel ? with_priority(chosen...)
                            : with_priority(sycl::property::queue::in_order(), chosen...);
  };
  return profiled ? with_order(sycl::property::queue::enable_profiling()) : with_order();
}

/// Whether its inputs are many enough that the work alone might look like a stall.
bool is_large(const Operator& op) {
  constexpr double kLarge = 1 << 22;
  double elements = 0;
  for (const auto& [shape, dtype] : op.inputs()) {
    if (shape == nullptr) continue;
    elements += std::accumulate(shape->begin(), shape->end(), 1.0, std::multiplies<double>());
  }
  return elements >= kLarge;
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

Queue::Lane::Lane(const dnnl::engine& engine, const StreamOptions& options, bool profiled)
    : queue(dnnl::sycl_interop::get_context(engine), dnnl::sycl_interop::get_device(engine),
            throw_first, properties_of(options, profiled)),
      stream(dnnl::sycl_interop::make_stream(engine, queue)) {}

Queue::Queue(const dnnl::engine& engine, std::string label, const StreamOptions& options)
    : label_(std::move(label)),
      options_(options),
      lanes_{Lane(engine, options, false), Lane(engine, options, true)} {}

Ticket Queue::launch(Operator& op, Uses reads, Uses writes, const Submit& submit) {
  make_room();
  const std::lock_guard launching(launch_mutex);
  RunningSubmit running;
  Events after = dependencies(reads, writes);
  choose_lane(op.wants_device_times(), after);
  InFlight started = submit_now(op, submit, after);
  const Ticket ticket{this, started.launch.number};
  {
    const std::lock_guard lock(mutex_);
    in_flight_.push_back(std::move(started));
    last_.store(ticket.number, std::memory_order_release);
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

void Queue::copy(Operator& op, Usage& memory, bool inward, void* target, const void* source,
                 std::size_t bytes) {
  wait_for(launch(op, {&memory}, {inward ? &memory : nullptr}, [&](const Events& after) {
    return native().memcpy(target, source, bytes, after);
  }));
}

void Queue::choose_lane(bool profiled, Events& after) {
  const bool same_lane = profiled_.load(std::memory_order_relaxed) == profiled;
  profiled_.store(profiled, std::memory_order_relaxed);
  if (options_.parallel || (same_lane && !options_.cores)) return;
  const std::lock_guard lock(mutex_);
  if (in_flight_.empty()) return;
  // The last launch may have ended on another SYCL queue.
  const InFlight& previous = in_flight_.back();
  if (previous.launch.profiled != profiled || previous.limit_lifted)
    after.push_back(previous.end());
}

Queue::InFlight Queue::submit_now(const Operator& op, const Submit& submit, const Events& after) {
  const auto timed = [&](const Events& events) {
    return logged::Launch::of([&] { return submit(events); }, op.label(), profiled_);
  };
  if (!options_.cores) return {timed(after), is_large(op)};
  ThreadLimit limit(native(), *options_.cores, after);
  InFlight limited{timed({limit.start()}), is_large(op)};
  const sycl::event& work = limited.launch.event;
  limited.limit_lifted =
      op.library() == Library::sycl ? limit.lift_after_driver_work(work) : limit.lift_after(work);
  return limited;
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
    if (first <= each.launch.number && each.launch.number <= last) events.push_back(each.end());
  }
}

void Queue::make_room() {
  // Asking SYCL costs a twentieth of a small launch, and only DEBUG's records are waiting for it.
  if (last_ - retired_ < kMaxInFlight && !logcore::any_enabled(logcore::Level::debug)) return;
  retire_finished();
  std::unique_lock lock(mutex_);
  if (in_flight_.size() < kMaxInFlight) return;
  // For half of them, so as to wake seldom.
  const std::uint64_t middle = in_flight_[in_flight_.size() - (kMaxInFlight / 2)].launch.number;
  lock.unlock();
  wait_between(0, middle);
}

void Queue::wait_for(const Ticket& ticket) {
  wait_between(options_.parallel ? ticket.number : 0, ticket.number);
}

void Queue::wait_for_all() { wait_between(0, last_); }

// A stall record should name the launch that hangs, which takes waiting for one at a time. But
// waking for each costs ResNet-18 a twentieth, so short of DEBUG, a run of small ones is one wait.
void Queue::wait_between(std::uint64_t first, std::uint64_t last) {
  const bool singly = options_.parallel || logged::sycl_channel().enabled(logcore::Level::debug);
  while (true) {
    retire_finished();
    std::unique_lock lock(mutex_);
    const auto next = std::find_if(in_flight_.begin(), in_flight_.end(), [&](const InFlight& each) {
      return each.launch.number >= first;
    });
    if (next == in_flight_.end() || next->launch.number > last) break;
    const auto ends_the_run = [&](const InFlight& each) {
      return singly || next->large || each.large || each.launch.number > last;
    };
    const InFlight& through = *std::prev(std::find_if(next + 1, in_flight_.end(), ends_the_run));
    logcore::Scope scope;
    next->launch.begin_wait(scope, through.launch.number);
    sycl::event end = through.end();
    first = through.launch.number + 1;
    lock.unlock();
    end.wait();
  }
  for (Lane& lane : lanes_) lane.queue.throw_asynchronous();
}

void Queue::retire_finished() {
  const std::lock_guard lock(mutex_);
  const bool all_finished =
      !options_.parallel && in_flight_.size() > 1 && logged::finished(in_flight_.back().end());
  while (!in_flight_.empty() && (all_finished || logged::finished(in_flight_.front().end()))) {
    const logged::Launch done = std::move(in_flight_.front().launch);
    in_flight_.pop_front();
    retired_.store(done.number, std::memory_order_release);
    done.report();
  }
}

}  // namespace xpurt

#include "output/file_output.h"

#include "aftermath/deaths.h"
#include "aftermath/recovery.h"
#include "output/shared_limits.h"
#include "text/warning.h"

namespace logcore {
namespace {

constexpr std::size_t kLargestRingRecord = kRingSize / 4;
constexpr Nanos kRingPatience = 10 * kMillisecond;

Membership membership_for(const std::string& log_path, const Destination& destination,
                          bool look_for_orphans) {
  if (destination.exiting) return {};  // nobody would remove a journal
  try {
    if (look_for_orphans) recover_orphans(log_path);
    return Membership::of_log(log_path);
  } catch (const std::system_error& error) {
    warn(fmt::format("{}; writing {} directly, without reports of stalls and deaths", error.what(),
                     log_path));
    return {};
  }
}

std::string describe(Trouble trouble, const std::string& log_path, int error) {
  const std::string reason = std::generic_category().message(error);
  switch (trouble) {
    case Trouble::write:
      return fmt::format(
          "cannot write {}: {}; records wait in the journal, then are dropped and counted",
          log_path, reason);
    case Trouble::turn_over:
      return fmt::format("cannot rotate or split {}: {}; it will grow past its size limit",
                         log_path, reason);
    case Trouble::lock:
      return fmt::format("cannot lock {}: {}; writing it without the lock", log_path, reason);
    case Trouble::sizes:
      return fmt::format(
          "the processes that share {} ask for different size settings; the latest applies",
          log_path);
    default:
      return fmt::format("cannot start logcore-writer: {}; writing {} directly", reason, log_path);
  }
}

}  // namespace

FileOutput::FileOutput(const std::string& log_path, const Destination& destination,
                       bool look_for_orphans)
    : Output(membership_for(log_path, destination, look_for_orphans)),
      journal_(membership().journal()),
      header_(journal_.header()),
      drain_(journal_, log_path, destination.sync),
      sync_(destination.sync || !journal_.has_file()) {
  if (!journal_.has_file()) return;
  if (!membership().has_writer()) bury_the_dead(drain_, header_.last_seen());
  keep_writer(system_now());
  if (!sync_) prepare_stretch(header_.head);
}

Delivery FileOutput::write(std::string_view lines, bool interrupting) {
  if (interrupting || lines.size() > kLargestRingRecord || !journal_.has_file()) [[unlikely]] {
    return write_directly(lines, Delivery::at_once);
  }
  for (Delivery delivery = Delivery::at_once;; delivery = Delivery::after_waiting) {
    if (!lock_ring()) [[unlikely]]
      return write_directly(lines, Delivery::after_waiting);
    // Once we have left the journal, a line in its ring would keep it from being removed.
    const bool closed = closed_.load(std::memory_order_relaxed);
    const bool committed = !closed && journal_.append(lines);
    const std::uint64_t head = header_.head.load(std::memory_order_relaxed);
    header_.ring_mutex.unlock();
    if (committed) [[likely]] {
      after_commit(head, lines.size());
      return delivery;
    }
    if (closed) return write_directly(lines, delivery);
    // Full. Draining it ourselves is waiting for the writer, and also works if there is none.
    if (drain_.is_failing() || !drain_.flush_to(head + lines.size() - kRingSize, head)) {
      return write_directly(lines, Delivery::after_waiting);
    }
  }
}

inline bool FileOutput::lock_ring() { return header_.ring_mutex.try_lock() || wait_for_ring(); }

bool FileOutput::wait_for_ring() {
  while (true) {
    const std::uint64_t head = header_.head;
    if (head == stuck_head_) return header_.ring_mutex.try_lock();
    if (retry_for(kRingPatience, [&] { return header_.ring_mutex.try_lock(); })) return true;
    if (header_.head == head) stuck_head_ = head;  // its holder is stopped: wait only this once
  }
}

inline void FileOutput::after_commit(std::uint64_t head, std::size_t size) {
  const bool new_stretch = head % Journal::kStretch < size;
  if (sync_.load(std::memory_order_relaxed)) [[unlikely]] {
    if (!drain_.is_failing()) drain_.flush_own(head);
  } else if (header_.writer_asleep.load(std::memory_order_relaxed) != 0 || new_stretch)
      [[unlikely]] {  // a writer that only naps must not let the ring fill
    header_.writer_asleep = 0;
    header_.doorbell.ring();
  }
  if (new_stretch) [[unlikely]]
    prepare_stretch(head);
}

/// Pages stay writable until the kernel writes them back, which it does only every few seconds.
void FileOutput::prepare_stretch(std::uint64_t head) {
  const std::size_t stretch = head % kRingSize / Journal::kStretch;
  const Nanos now = coarse_monotonic_now();
  if (now - prepared_at_[stretch] < kSecond) return;
  prepared_at_[stretch] = now;
  journal_.prepare(stretch);
}

Delivery FileOutput::write_directly(std::string_view lines, Delivery delivery) {
  while (!drain_.is_failing() && drain_.append(lines.substr(0, end_of_line(lines)))) {
    lines.remove_prefix(end_of_line(lines));
    if (lines.empty()) return delivery;
  }
  tell_troubles();
  return Delivery::dropped;
}

void FileOutput::flush() {
  drain_.flush();
  tell_troubles();
}

void FileOutput::publish(const Settings& settings, std::string_view startup_lines) {
  {
    Drain::Turn turn(drain_);
    if (turn) {
      turn.flush_to(header_.head);  // earlier records go by the earlier limits
      share_limits(header_, settings);
    }
    Output::publish(settings, startup_lines);
  }
  tell_troubles();
}

void FileOutput::close() {
  {
    const NoFork no_fork;
    closed_ = true;
  }
  sync_ = true;
  // A write that takes the mutex after this sees closed_; one that took it before is flushed here.
  if (lock_ring()) header_.ring_mutex.unlock();
  flush();
  if (journal_.has_file() && !membership().has_writer()) bury_the_dead(drain_, header_.last_seen());
  Output::close();
}

void FileOutput::abandon() {
  Output::abandon();
  drain_.forget_file();
}

Output::Condition FileOutput::check(const Instant& now) {
  {
    const NoFork no_fork;
    if (closed_) return Condition::good;
    if (!membership().intact()) return Condition::broken;
  }
  keep_writer(now);
  tell_troubles();
  return Condition::good;
}

void FileOutput::keep_writer(const Instant& now) {
  note_time(now);
  if (sync_ || membership().has_writer()) return;
  {
    const NoFork no_fork;
    const int error = closed_ ? 0 : start_writer(journal_, {drain_.log_path()});
    if (error != 0) {
      sync_ = true;
      header_.note(Trouble::writer, error);
    }
  }
  drain_.flush();  // the new writer may fare no better than the last
}

/// Whoever met the trouble only noted it, since the writer has no stderr.
void FileOutput::tell_troubles() {
  for (std::size_t index = 0; index < header_.trouble_errors.size(); ++index) {
    const int error = header_.trouble_errors[index];
    const std::uint32_t bit = 1U << index;
    if (error != 0 && (header_.troubles_told & bit) == 0 &&
        (header_.troubles_told.fetch_or(bit) & bit) == 0) {
      warn(describe(static_cast<Trouble>(index), drain_.log_path(), error));
    }
  }
}

}  // namespace logcore

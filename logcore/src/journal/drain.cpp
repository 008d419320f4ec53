#include "journal/drain.h"

#include <unistd.h>

#include "journal/rotation.h"
#include "os/folder.h"
#include "os/procfs.h"
#include "settings/settings.h"

namespace logcore {
namespace {

using Source = Intent::Source;

/// Small enough that a full ring gets room soon, large enough that system calls do not count.
constexpr std::size_t kBatchSize = kRingSize / 8;
constexpr int kAttempts = 3;
constexpr Nanos kRestAfterFailure = 20 * kMillisecond;

bool is_splitting(const Header& header) { return header.split_size.value_or(kNoSplitting) > 0; }

std::uint64_t size_limit(const Header& header) {
  return static_cast<std::uint64_t>(is_splitting(header)
                                        ? header.split_size.value
                                        : header.rotate_size.value_or(kDefaultRotateSize));
}

}  // namespace

// A journal lies elsewhere if the file system is remote, where only the lock makes an append safe.
Drain::Drain(const Journal& journal, std::string log_path, bool keep_file_open)
    : journal_(journal),
      file_(std::move(log_path), journal.header()),
      keep_open_(keep_file_open),
      burst_(keep_open_ && journal.has_file() &&
             folder_of(journal.path()) == folder_of(file_.path())) {}

bool Drain::flush_to(std::uint64_t enough, std::uint64_t position) {
  if (journal_.header().tail < enough) {
    if (Turn turn(*this, enough); turn) turn.flush_to(position);
  }
  return journal_.header().tail >= enough;
}

// In one piece, since each return that follows a system call is mispredicted.
[[gnu::flatten]] void Drain::flush_own(std::uint64_t position) {
  if (Turn turn(*this, position); turn) turn.flush_own(position);
}

bool Drain::append(std::string_view line) {
  if (Turn turn(*this); turn) return turn.append(line);
  // Out of order and past the size limit, perhaps, but not lost.
  const Discreet discreet;
  return write_all(open_log(log_path()).number(), line) == line.size();
}

Drain::Turn::Turn(Drain& drain, std::uint64_t enough)
    : drain_(drain),
      journal_(drain.journal_),
      header_(journal_.header()),
      file_(drain.file_),
      held_(header_.tail < enough && (header_.drain_mutex.try_lock() || wait(enough))) {
  if (!held_) return;
  header_.drainer.store(header_.drain_mutex.holder(), std::memory_order_relaxed);
  header_.turns.store(header_.turns + 1, std::memory_order_release);
}

Drain::Turn::~Turn() {
  if (!held_) return;
  if (file_.acquired()) file_.release();
  if (!drain_.keep_open_) file_.close();  // or it would pin a file that rotation has deleted
  header_.drain_mutex.unlock();
}

// A holder that is slow is worth waiting for, since going round it breaks the order of records.
// One that is stopped is not.
[[gnu::noinline]] bool Drain::Turn::wait(std::uint64_t enough) {
  constexpr Nanos kSlice = 50 * kMillisecond;
  constexpr int kMostSlices = 200;
  bool held = false;
  const auto attempt = [&] {
    if (header_.tail >= enough) return true;
    held = header_.drain_mutex.try_lock();
    return held;
  };
  for (int slices = 0; !attempt();) {
    const std::uint32_t turn = header_.turns;
    if (drain_.stuck_turn_ == turn || retry_for(kSlice, attempt)) break;
    slices = header_.turns == turn ? slices + 1 : 0;
    if (slices == kMostSlices || (slices > 0 && is_stopped(header_.drainer))) {
      drain_.stuck_turn_ = turn;
    }
  }
  return held;
}

bool Drain::Turn::acquire() {
  if (!file_.acquire()) return false;
  const bool used_before = header_.known_file != FileId();
  if (used_before && file_.size() > 0 && !file_.is_as_last_written()) drain_.burst_.forbid();
  return settle(journal_, file_);
}

/// Runs `step` on a settled file, and again if that fails: many errors pass at once.
template <class Step>
bool Drain::Turn::persist(Step step) {
  int error = 0;
  for (int attempt = 0; attempt <= kAttempts; ++attempt) {
    const bool ready = file_.acquired() || acquire();
    if (ready && attempt == kAttempts) break;  // this round only tidied up after the last
    if (ready && step()) {
      header_.retry_writing_at = 0;
      return true;
    }
    if (error == 0) error = errno;
    file_.release();
  }
  header_.note(Trouble::write, error);
  header_.retry_writing_at = monotonic_now() + kRestAfterFailure;
  return false;
}

bool Drain::Turn::settle_intent() {
  return header_.intent.source == Source::none || persist([] { return true; });
}

[[gnu::noinline]] bool Drain::Turn::flush_to(std::uint64_t position) {
  return header_.tail >= position || persist([&] {
           while (header_.tail < position) {
             const std::string_view lines =
                 journal_.lines_from(header_.tail).substr(0, position - header_.tail);
             if (lines.empty()) break;
             if (!write_some(lines, Source::ring, {})) return false;
           }
           return true;
         });
}

void Drain::Turn::flush_own(std::uint64_t position) {
  if (flush_in_burst(position)) return;
  Burst& burst = drain_.burst_;
  burst.end();
  if (flush_to(position) && burst.is_allowed() && file_.acquired() && file_.prepare_to_resume()) {
    file_.release();
    burst.begin();
  }
}

bool Drain::Turn::flush_in_burst(std::uint64_t position) {
  // Room for the first lines of another journal, which could not know of ours.
  constexpr std::uint64_t kMargin = 64 << 10;
  const std::uint64_t tail = header_.tail;
  if (tail >= position) return true;
  const std::string_view lines = journal_.lines_from(tail).substr(0, position - tail);
  if (!drain_.burst_.goes_on() || header_.intent.source != Source::none ||
      header_.known_size + lines.size() + kMargin > size_limit(header_) || !file_.resume()) {
    return false;
  }
  const bool written = write_once(journal_, file_, lines, Source::ring);
  file_.release();
  return written;
}

bool Drain::Turn::append(std::string_view line, Receipt receipt) {
  if (file_.path().empty()) {
    if (receipt.slot != kNoSlot) header_.slot(receipt.slot).reported = receipt.reported;
    return write_all(STDERR_FILENO, line) == line.size();
  }
  return flush_to(header_.head) &&
         persist([&] { return write_some(line, Source::direct, receipt); });
}

/// Writes at least the first of `lines`.
bool Drain::Turn::write_some(std::string_view lines, Source source, Receipt receipt) {
  const std::uint64_t limit = size_limit(header_);
  const std::size_t first_line = end_of_line(lines);
  bool within_limit = true;
  while (within_limit && file_.size() > 0 && file_.size() + first_line > limit) {
    within_limit = turn_over();
    if (!file_.acquired()) return false;
  }
  const bool follows_another_file = file_.size() == 0 && header_.known_size > 0;
  if (follows_another_file && first_line < limit &&
      !repeat_startup_lines(std::min(limit - first_line, limit / 2))) {
    return false;
  }
  const std::uint64_t room = within_limit ? limit - file_.size() : kBatchSize;
  const std::size_t size = whole_lines(lines.substr(0, std::min<std::uint64_t>(room, kBatchSize)));
  return write_once(journal_, file_, lines.substr(0, std::max(size, first_line)), source, receipt);
}

/// Where that fails the full file goes on growing: that is better than losing records.
bool Drain::Turn::turn_over() {
  if (monotonic_now() < header_.retry_turn_over_at) return false;
  const std::int64_t count = std::clamp<std::int64_t>(
      header_.rotate_count.value_or(kDefaultRotateCount), 0, kMostRotatedFiles);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (is_splitting(header_) ? split(file_.path(), header_.next_piece)
                              : rotate(file_.path(), count)) {
      file_.release();
      file_.close();
      if (!acquire() && file_.acquired()) file_.release();
      return true;
    }
  }
  header_.note(Trouble::turn_over, errno);
  header_.retry_turn_over_at = monotonic_now() + kRestAfterFailure;
  return false;
}

bool Drain::Turn::repeat_startup_lines(std::uint64_t room) {
  std::string lines;
  for (int slot = 0; slot < header_.slot_count() && lines.size() < room; ++slot) {
    if (header_.slot(slot).state.load().phase == Slot::Phase::live) {
      lines += journal_.startup_lines(slot);
    }
  }
  lines.resize(whole_lines(std::string_view(lines).substr(0, room)));
  return lines.empty() || write_once(journal_, file_, lines, Source::direct);
}

}  // namespace logcore

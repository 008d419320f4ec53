#include "aftermath/recovery.h"

#include <fcntl.h>
#include <unistd.h>

#include "aftermath/deaths.h"
#include "text/warning.h"

namespace logcore {
namespace {

bool is_undamaged(std::string_view line) {
  return line.size() > 1 && line.ends_with('\n') &&
         std::none_of(line.begin(), line.end() - 1, is_never_in_a_line);
}

struct Outcome {
  bool written;
  bool damaged;
};

Outcome write_out(const Journal& journal, const std::string& log_path) {
  Header& header = journal.header();
  journal.initialise_mutexes();  // their holders may be threads of another boot
  header.retry_writing_at = 0;
  header.retry_turn_over_at = 0;
  header.next_piece = 0;
  Drain drain(journal, log_path, true);
  // Nobody is alive, so no file is to begin with their start-up records.
  for (int slot = 0; slot < header.slot_count(); ++slot) {
    Slot& entry = header.slot(slot);
    if (const Slot::State state = entry.state; state.phase == Slot::Phase::live) {
      entry.died = header.last_seen();
      entry.state = {state.owner, Slot::Phase::dead};
    }
  }

  bool damaged = false;
  {
    Drain::Turn turn(drain);
    if (!turn.settle_intent()) return {false, damaged};
    for (const LineRun& run : readable_runs(journal)) {
      damaged = damaged || header.tail != run.begin;
      header.tail = run.begin;
      if (!turn.flush_to(run.end)) return {false, damaged};
    }
    damaged = damaged || !journal.drained();
    header.tail = header.head.load();
  }
  for (int slot = 0; slot < header.slot_count(); ++slot) {
    const Slot::State state = header.slot(slot).state;
    if (state.phase != Slot::Phase::free && !bury(drain, slot, state, {})) return {false, damaged};
  }
  return {true, damaged};
}

void move_aside(const std::string& path, const std::string& new_path) {
  if (::rename(path.c_str(), new_path.c_str()) != 0) throw_errno("cannot move " + path);
}

}  // namespace

Descriptor open_journal(const std::string& path, int flags) {
  Descriptor file = Descriptor::open(path, flags | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
  const auto status = file.status();
  if (!status) return {};
  if (S_ISREG(status->mode) && status->owner == ::geteuid() && status->links <= 1) return file;
  errno = EPERM;
  return {};
}

std::vector<LineRun> readable_runs(const Journal& journal) {
  const Header& header = journal.header();
  std::vector<LineRun> runs;
  if (header.head < header.tail || header.head - header.tail > kRingSize) return runs;
  std::uint64_t position = header.tail;
  for (std::string_view rest = journal.lines_from(position); !rest.empty();) {
    const std::string_view line = rest.substr(0, end_of_line(rest));
    if (is_undamaged(line)) {
      if (runs.empty() || runs.back().end != position) runs.push_back({position, position});
      runs.back().end += line.size();
    }
    position += line.size();
    rest.remove_prefix(line.size());
  }
  return runs;
}

bool is_used_without_locks(const Journal& journal, const JournalPlace& place) {
  if (journal.path() != place.own_journal()) return false;  // its pids mean nothing here
  for (int slot = 0; slot < journal.header().slot_count(); ++slot) {
    if (is_present(journal, slot)) return true;
  }
  return false;
}

bool recover(const Descriptor& file, const std::string& path, const JournalPlace& place,
             const std::string& log_path) {
  const Journal::Contents contents = Journal::contents_of(file);
  Outcome outcome{true, false};
  if (contents == Journal::Contents::readable) {
    const Journal journal(open_journal(path, O_RDWR), path);
    journal.disown_earlier_images();
    if (is_used_without_locks(journal, place)) return false;
    outcome = write_out(journal, log_path);
  }
  if (!outcome.written) {
    move_aside(path, place.unused_journal());  // for a later run, when the disk has room
  } else if (contents == Journal::Contents::unreadable || outcome.damaged) {
    const std::string kept = place.unused_journal() + ".damaged";
    move_aside(path, kept);
    warn("a journal of " + log_path +
         " is damaged or of another version; what could be read is in the log, and the journal is "
         "kept as " +
         kept);
  } else if (::unlink(path.c_str()) != 0) {
    throw_errno("cannot remove " + path);
  }
  return true;
}

void recover_orphans(const std::string& log_path) {
  for (const JournalPlace& place : JournalPlace::of(log_path)) {
    for (const std::string& path : place.journals()) {
      const Descriptor file = open_journal(path, O_RDWR);
      if (!file || !kWholeJournalLock.try_exclusive(file.number()) || !file.id().is_at(path))
        continue;
      try {
        recover(file, path, place, log_path);
      } catch (const std::system_error&) {
        continue;  // it stays for the next process; nothing in it is written twice
      }
    }
  }
}

}  // namespace logcore

#include <fcntl.h>
#include <logcore/inspect.h>

#include "aftermath/deaths.h"
#include "aftermath/recovery.h"
#include "inflight/report.h"
#include "settings/path.h"

namespace logcore {
namespace {

template <class Look>
void for_each_journal(const std::string& log_path, Look look) {
  for (const JournalPlace& place : JournalPlace::of(log_path)) {
    for (const std::string& path : place.journals()) {
      try {
        Descriptor file = Descriptor::open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
        if (!file || Journal::contents_of(file) != Journal::Contents::readable) continue;
        look(Journal(std::move(file), path, Journal::Access::copy), place);
      } catch (const std::system_error&) {
        continue;  // recovery warns of it
      }
    }
  }
}

bool is_alive(const Journal& journal, const JournalPlace& place, int slot) {
  if (journal.header().slot(slot).state.load().phase != Slot::Phase::live) return false;
  return slot_lock(slot).is_taken(journal.file().number()) ||
         (journal.path() == place.own_journal() && is_present(journal, slot));
}

/// Calls `look` with each activity of a live slot, its running work, and the slot's spokesman.
template <class Look>
void for_each_activity(const Journal& journal, int slot, Look look) {
  const Mapping memory = journal.map_board(slot);
  if (!memory) return;
  const Board& board = memory.as<Board>();
  const Spokesman spokesman(board, journal.header().slot(slot).pid);
  for (const Activity& activity : activities_on(board)) {
    look(activity, running_in(board, activity), spokesman);
  }
}

std::string undrained_lines(const Journal& journal, const std::string& log_path) {
  Header& header = journal.header();
  const std::size_t written = written_past_tail(journal, log_path);
  header.tail += whole_lines(journal.lines_from(header.tail).substr(0, written));
  std::string lines;
  for (const LineRun& run : readable_runs(journal)) {
    lines += journal.lines_from(run.begin).substr(0, run.end - run.begin);
  }
  return lines;
}

}  // namespace

std::string unwritten_lines(Text log_path) {
  const std::string path = real_log_path(absolute_path(log_path));
  const Instant now = system_now();
  std::string lines;
  for_each_journal(path, [&](const Journal& journal, const JournalPlace& place) {
    if (kWriterLock.is_taken(journal.file().number())) return;
    std::string reports;
    bool orphan = true;
    for (int slot = 0; slot < journal.header().slot_count(); ++slot) {
      if (!is_alive(journal, place, slot)) {
        for (const std::string& line : death_report(journal, slot, journal.header().last_seen())) {
          reports += line;
        }
        continue;
      }
      orphan = false;
      for_each_activity(journal, slot, [&](auto& activity, const auto& running, auto& spokesman) {
        if (running.empty() || !activity.stalled_at(now.monotonic)) return;
        reports += spokesman.line(Report::stalled(running.back(), activity.progress, now));
      });
    }
    // A live producer may drain the ring at any moment, and then the reader would see it twice.
    if (orphan) lines += undrained_lines(journal, path);
    lines += reports;
  });
  return lines;
}

bool has_journal(Text log_path) {
  return std::ranges::any_of(JournalPlace::of(real_log_path(absolute_path(log_path))),
                             [](const JournalPlace& place) { return !place.journals().empty(); });
}

std::string running_lines(Text log_path) {
  const Instant now = system_now();
  std::string lines;
  for_each_journal(real_log_path(absolute_path(log_path)), [&](auto&& journal, auto& place) {
    for (int slot = 0; slot < journal.header().slot_count(); ++slot) {
      if (!is_alive(journal, place, slot)) continue;
      for_each_activity(journal, slot, [&](auto& activity, const auto& running, auto& spokesman) {
        for (const Running& work : running) {
          lines += spokesman.json_line(Report::running(work, activity.progress, now));
        }
      });
    }
  });
  return lines;
}

}  // namespace logcore

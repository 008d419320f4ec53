#include "aftermath/deaths.h"

#include "inflight/report.h"
#include "os/procfs.h"

namespace logcore {

using Phase = Slot::Phase;

bool is_present(const Journal& journal, int slot) {
  const Slot& entry = journal.header().slot(slot);
  return entry.state.load().phase == Phase::live && entry.image != 0 &&
         has_mapped(entry.pid, journal.mapped_name());
}

std::vector<std::string> death_report(const Journal& journal, int slot, const Instant& when,
                                      std::optional<int> console) {
  const Slot& entry = journal.header().slot(slot);
  const Phase phase = entry.state.load().phase;
  const Mapping memory = journal.map_board(slot);
  std::vector<std::string> lines;
  if (!memory || (phase != Phase::live && phase != Phase::dead)) return lines;

  const Board& board = memory.as<Board>();
  const Spokesman spokesman(board, entry.pid, console);
  const std::vector<Running> running = all_running(board);
  for (std::size_t index = entry.reported; index < running.size(); ++index) {
    const Instant& died = phase == Phase::dead ? entry.died : when;
    lines.push_back(spokesman.line(Report::unfinished(running[index], Level::err, "died", died)));
  }
  return lines;
}

bool bury(Drain& drain, int slot, Slot::State state, const Instant& when) {
  Slot& entry = drain.journal().header().slot(slot);
  Drain::Turn turn(drain);
  if (!turn) return false;
  if (entry.state.load() != state) return true;
  if (state.phase == Phase::live) {
    entry.died = when;
    entry.state = {state.owner, Phase::dead};
  }
  // A drainer that was killed may have written a line of this report without saying so.
  if (!turn.settle_intent()) return false;
  const auto console = drain.console();
  for (const std::string& line : death_report(drain.journal(), slot, when, console)) {
    if (line.empty()) {
      ++entry.reported;
    } else if (!turn.append(line, {slot, entry.reported + 1}) && !console) {
      return false;
    }
  }
  entry.state = {state.owner, Phase::free};
  return true;
}

void bury_the_dead(Drain& drain, const Instant& when) {
  const Journal& journal = drain.journal();
  if (!journal.file().intact()) return;
  for (int slot = 0; slot < journal.header().slot_count(); ++slot) {
    const Slot::State state = journal.header().slot(slot).state;
    if (state.phase != Phase::free && has_died(journal, slot)) bury(drain, slot, state, when);
  }
}

}  // namespace logcore

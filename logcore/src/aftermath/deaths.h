// Noticing that a journal's producers have died, and reporting what they were running.
#pragma once

#include <vector>

#include "journal/drain.h"

namespace logcore {

/// Whether the slot's process still has the journal mapped. Its lock alone does not tell: a host
/// may close our descriptor.
bool is_present(const Journal& journal, int slot);

inline bool has_died(const Journal& journal, int slot) {
  return !slot_lock(slot).is_taken(journal.file().number()) && !is_present(journal, slot);
}

/// The lines of a slot's death report that are not in the log yet; some may be empty. If nobody has
/// noticed the death before, it was at `when`.
std::vector<std::string> death_report(const Journal& journal, int slot, const Instant& when,
                                      std::optional<int> console = {});

/// Writes the report, exactly once, and frees the slot, unless that has left `state` meanwhile.
/// False if the log cannot be written.
bool bury(Drain& drain, int slot, Slot::State state, const Instant& when);

/// Buries all who have died.
void bury_the_dead(Drain& drain, const Instant& when);

}  // namespace logcore

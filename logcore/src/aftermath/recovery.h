// Orphans: journals whose producers and writer were all killed.
#pragma once

#include <vector>

#include "journal/journal.h"
#include "journal/places.h"

namespace logcore {

/// Opens a regular file of this user's that is not a link. Empty, with errno set, otherwise.
Descriptor open_journal(const std::string& path, int flags);

/// A run of whole, undamaged lines in the ring.
struct LineRun {
  std::uint64_t begin;
  std::uint64_t end;
};

/// What is readable between the ring's tail and its head.
std::vector<LineRun> readable_runs(const Journal& journal);

/// Whether a process of this host uses the journal although it has lost its descriptors.
bool is_used_without_locks(const Journal& journal, const JournalPlace& place);

/// If `file` is an orphan, appends what it holds to the log and takes it away from `path`. Call
/// with kWholeJournalLock held on `file`. False if it is in use after all.
bool recover(const Descriptor& file, const std::string& path, const JournalPlace& place,
             const std::string& log_path);

/// Recovers every orphan of the log.
void recover_orphans(const std::string& log_path);

}  // namespace logcore

// Starting the writer process.
#pragma once

#include "journal/journal.h"

namespace logcore {

/// How long a record may wait while more are coming: half the 50 ms that are promised. Each waking
/// takes 0.1 ms from a program that uses every core.
constexpr Nanos kWriterNap = 25 * kMillisecond;

/// The writer finds the journal here, with kWriterLock held.
constexpr int kWriterJournalDescriptor = 3;

struct WriterTask {
  std::string log_path;  // empty if it only reports, to `console`
  int console = -1;
  /// Names `console` in /proc if the host may point that descriptor elsewhere.
  std::string console_link = {};
};

/// Starts a writer unless the journal has one. Returns 0 or an errno. Call inside a NoFork.
int start_writer(const Journal& journal, const WriterTask& task);

}  // namespace logcore

// This process's part in a journal: its locks, its slot and its board.
#pragma once

#include "journal/places.h"
#include "output/writer_launch.h"

namespace logcore {

class Membership {
 public:
  /// With a private journal and board, which nobody else can see.
  Membership();
  /// Joins the log's journal, making it if needed. Throws std::system_error.
  static Membership of_log(const std::string& log_path);
  /// A journal for a writer to watch this process through. Throws std::system_error.
  static Membership in_memory();

  const Journal& journal() const { return journal_; }
  Board& board() const { return board_.as<Board>(); }
  bool has_slot() const { return slot_ != kNoSlot; }

  /// False once the host has closed our descriptors, or someone has removed the journal.
  bool intact() const;
  bool has_writer() const { return kWriterLock.is_taken(journal_.file().number()); }

  /// Threads may go on using the board afterwards, to no effect.
  void leave();
  /// For a forked child, which must not keep its parent's locks alive.
  void forget_locks() { locks_.close(); }

 private:
  Membership(Journal journal, Descriptor locks);
  static Membership join(const JournalPlace& place, const std::string& log_path);
  bool claim(int slot);

  Journal journal_;
  Descriptor locks_;  // never mapped: a mapping would keep the locks alive in forked children
  int slot_ = kNoSlot;
  Mapping board_;
};

}  // namespace logcore

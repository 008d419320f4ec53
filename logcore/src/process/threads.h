// All the logging threads of the process.
#pragma once

#include <unordered_map>

#include "process/thread_state.h"

namespace logcore {

/// Guarded by the process's lock.
class Threads {
 public:
  void add(ThreadState& thread);
  void remove(ThreadState& thread);
  ThreadState* find(int id) const;
  /// Of the threads that have ended too.
  Stats stats() const;
  /// For what happened outside any thread's records.
  Stats& other_counts() { return others_; }

 private:
  std::unordered_map<int, ThreadState*> threads_;
  Stats others_{};
};

}  // namespace logcore

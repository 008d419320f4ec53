// Loading, fork and exit.
#include "process/visit.h"

namespace logcore {
namespace {

// Signals stay blocked from before the fork until after it: a handler that logged in between would
// find a child with its parent's journal.
thread_local Discreet* forking = nullptr;

void before_fork() {
  forking = new (std::nothrow) Discreet();
  Process::mutex().lock();
  NoFork::mutex().lock();
}

void after_fork() {
  NoFork::mutex().unlock();
  Process::mutex().unlock();
  delete forking;
}

void after_fork_in_child() {
  guarded([] { Process::Lock()->begin_as_child(); });
  after_fork();
}

/// Reads the variables before the program can change its working directory.
[[gnu::constructor]] void on_load() {
  guarded([] { Process::Lock()->settings(); });
  ::pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

/// Runs after the atexit handlers and static destructors of everything that links us.
[[gnu::destructor]] void on_unload() {
  guarded([] {
    if (Process::Lock()->output()) Visit().tell_losses();
    Process::Lock()->shut_down();
  });
}

}  // namespace
}  // namespace logcore

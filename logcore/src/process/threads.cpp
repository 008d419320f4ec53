#include "process/threads.h"

#include <unistd.h>

#include "process/process.h"

namespace logcore {
namespace {

void add_counts(Stats& total, const ThreadState& thread) {
  total.written += thread.counts.written.value();
  total.waited += thread.counts.waited.value();
  total.dropped += thread.counts.dropped.value();
  total.unnoted += thread.counts.unnoted.value();
}

void end_thread(void* state) {
  const Process::Lock process;
  const std::unique_ptr<ThreadState> thread(static_cast<ThreadState*>(state));
  process->threads.remove(*thread);
  known_thread_state = nullptr;
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState* known_thread_state = nullptr;

// A key, not a thread_local object: its destructor runs after those of the host's thread_locals,
// which may log, and never on the thread that calls exit. Inlined, it makes an LTO build take
// minutes.
[[gnu::noinline]] ThreadState& new_thread_state() {
  const Process::Lock process;
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    ::pthread_key_create(&created, end_thread);
    return created;
  }();
  if (known_thread_state == nullptr) {  // a signal handler may have been quicker
    auto thread = std::make_unique<ThreadState>();
    process->threads.add(*thread);
    known_thread_state = thread.release();
    ::pthread_setspecific(key, known_thread_state);
  }
  return *known_thread_state;
}

void Threads::add(ThreadState& thread) {
  thread.id = ::gettid();
  threads_[thread.id] = &thread;
}

void Threads::remove(ThreadState& thread) {
  thread.scopes.hide();
  add_counts(others_, thread);
  threads_.erase(thread.id);
}

ThreadState* Threads::find(int id) const {
  const auto found = threads_.find(id);
  return found == threads_.end() ? nullptr : found->second;
}

Stats Threads::stats() const {
  Stats total = others_;
  for (const auto& [id, thread] : threads_) add_counts(total, *thread);
  return total;
}

}  // namespace logcore

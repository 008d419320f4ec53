// Waiting for other processes, any of which may be stopped or killed at any moment.
#pragma once

#include <linux/futex.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <cstdint>

#include "os/clock.h"

namespace logcore {

/// Pauses between attempts: first spinning, then sleeping ever longer, up to a millisecond.
class Backoff {
 public:
  /// False once `patience` has passed.
  bool pause(Nanos patience);

 private:
  int round_ = 0;
  Nanos began_ = 0;
};

template <class Attempt>
bool retry_for(Nanos patience, Attempt attempt) {
  Backoff backoff;
  while (!attempt()) {
    if (!backoff.pause(patience)) return false;
  }
  return true;
}

/// A mutex in shared memory that passes on when its holder dies. It is only ever tried: a queue in
/// the kernel would let one stopped waiter strand the rest.
class SharedMutex {
 public:
  void initialise();
  bool try_lock() {
    const int result = ::pthread_mutex_trylock(&mutex_);
    if (result == EOWNERDEAD) [[unlikely]]
      return ::pthread_mutex_consistent(&mutex_) == 0;
    return result == 0;
  }
  void unlock() { ::pthread_mutex_unlock(&mutex_); }
  /// The kernel needs a robust mutex's word to hold the thread's id, which saves asking for it.
  int holder() const {
    return __atomic_load_n(&mutex_.__data.__lock, __ATOMIC_RELAXED) & FUTEX_TID_MASK;
  }

 private:
  alignas(16) pthread_mutex_t mutex_;  // padded to the size it has on aarch64
};

/// Wakes one sleeper in another process.
class Doorbell {
 public:
  std::uint32_t rings() const { return rings_.load(); }
  void ring();
  /// Returns at once if it has rung since `seen` was read.
  void wait(std::uint32_t seen, Nanos timeout);

 private:
  std::atomic<std::uint32_t> rings_;
};

/// Bytes of a file as named locks. They belong to the open file, so the kernel releases them at a
/// death or an exec, but not when the host opens and closes the same file.
struct ByteLock {
  std::int64_t first;
  std::int64_t count = 1;

  bool try_exclusive(int descriptor) const;
  bool try_shared(int descriptor) const;
  void release(int descriptor) const;
  /// Whether another open file holds it exclusively. True if that cannot be told.
  bool is_taken(int descriptor) const;
  void wait_until_free(int descriptor) const;
};

}  // namespace logcore

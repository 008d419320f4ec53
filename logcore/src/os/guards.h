// Guards that keep our system calls from being seen, or interrupted, by the host program.
#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <mutex>

namespace logcore {

/// Keeps errno, puts off thread cancellation, and swallows the SIGPIPE or SIGXFSZ of a failed
/// write.
class Discreet {
 public:
  /// `all` also holds back signal handlers, which might log while we hold a lock. Use it only for
  /// work that ends in bounded time.
  enum class Block : std::uint8_t { write_signals, all };

  explicit Discreet(Block block = Block::all);
  Discreet(const Discreet&) = delete;
  Discreet& operator=(const Discreet&) = delete;
  ~Discreet();

  /// Call after a failed system call, inside a guard.
  static void swallow_write_signal(int error);

 private:
  int errno_;
  int cancel_state_ = 0;
  sigset_t mask_;
};

/// Unlike std::recursive_mutex, a forked child can unlock it.
class ReentrantMutex {
 public:
  void lock() {
    if (owner_.load(std::memory_order_relaxed) != ::pthread_self()) {
      mutex_.lock();
      owner_.store(::pthread_self(), std::memory_order_relaxed);
    }
    ++depth_;
  }
  void unlock() {
    if (--depth_ > 0) return;
    owner_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
  std::atomic<pthread_t> owner_{};
  int depth_ = 0;
};

/// Holds off fork() while we have something that a child must not inherit. The innermost lock.
class NoFork {
 public:
  static ReentrantMutex& mutex();

 private:
  Discreet discreet_;
  std::scoped_lock<ReentrantMutex> lock_{mutex()};
};

}  // namespace logcore

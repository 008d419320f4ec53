#include "os/waiting.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

namespace logcore {
namespace {

timespec to_timespec(Nanos time) { return {time / kSecond, time % kSecond}; }

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

struct flock range(const ByteLock& lock, int type) {
  struct flock request{};
  request.l_type = static_cast<short>(type);
  request.l_whence = SEEK_SET;
  request.l_start = lock.first;
  request.l_len = lock.count;
  return request;
}

bool set(const ByteLock& lock, int descriptor, int command, int type) {
  struct flock request = range(lock, type);
  return ::fcntl(descriptor, command, &request) == 0;
}

}  // namespace

bool Backoff::pause(Nanos patience) {
  // A long first pause lets the holder make several appends while the cache lines are its own.
  constexpr int kSpinRounds = 3;
  constexpr int kFirstSpins = 64;
  constexpr Nanos kFirstSleep = 20 * kMicrosecond;
  constexpr int kDoublings = 6;
  if (round_ < kSpinRounds) {
    for (int spin = kFirstSpins << round_++; spin > 0; --spin) relax();
    return true;
  }
  const Nanos now = monotonic_now();
  if (round_ == kSpinRounds) began_ = now;
  if (now - began_ >= patience) return false;
  const timespec sleep = to_timespec(kFirstSleep << std::min(round_++ - kSpinRounds, kDoublings));
  ::syscall(SYS_nanosleep, &sleep, nullptr);  // libc's wrapper is a cancellation point
  return true;
}

void SharedMutex::initialise() {
  pthread_mutexattr_t attributes;
  ::pthread_mutexattr_init(&attributes);
  ::pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  ::pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  ::pthread_mutex_init(&mutex_, &attributes);
  ::pthread_mutexattr_destroy(&attributes);
}

void Doorbell::ring() {
  ++rings_;
  ::syscall(SYS_futex, &rings_, FUTEX_WAKE, 1);
}

void Doorbell::wait(std::uint32_t seen, Nanos timeout) {
  const timespec limit = to_timespec(timeout);
  ::syscall(SYS_futex, &rings_, FUTEX_WAIT, seen, &limit);
}

bool ByteLock::try_exclusive(int descriptor) const {
  return set(*this, descriptor, F_OFD_SETLK, F_WRLCK);
}

bool ByteLock::try_shared(int descriptor) const {
  return set(*this, descriptor, F_OFD_SETLK, F_RDLCK);
}

void ByteLock::release(int descriptor) const { set(*this, descriptor, F_OFD_SETLK, F_UNLCK); }

bool ByteLock::is_taken(int descriptor) const {
  struct flock request = range(*this, F_RDLCK);
  return ::fcntl(descriptor, F_OFD_GETLK, &request) != 0 || request.l_type != F_UNLCK;
}

void ByteLock::wait_until_free(int descriptor) const {
  if (set(*this, descriptor, F_OFD_SETLKW, F_RDLCK)) release(descriptor);
}

}  // namespace logcore

#include "os/guards.h"

#include <cerrno>

namespace logcore {

Discreet::Discreet(Block block) : errno_(errno) {
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  sigset_t blocked{};
  if (block == Block::all) {
    sigfillset(&blocked);
    // A fault that is blocked kills at once, without the host's crash handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
      sigdelset(&blocked, fault);
    }
  } else {
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
  }
  ::pthread_sigmask(SIG_BLOCK, &blocked, &mask_);
}

Discreet::~Discreet() {
  ::pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  ::pthread_setcancelstate(cancel_state_, nullptr);
  errno = errno_;
}

void Discreet::swallow_write_signal(int error) {
  if (error == EPIPE || error == EFBIG) {
    sigset_t raised{};
    sigemptyset(&raised);
    sigaddset(&raised, error == EPIPE ? SIGPIPE : SIGXFSZ);
    const timespec at_once{};
    ::sigtimedwait(&raised, nullptr, &at_once);
  }
  errno = error;
}

ReentrantMutex& NoFork::mutex() {
  static constinit ReentrantMutex mutex;
  return mutex;
}

}  // namespace logcore

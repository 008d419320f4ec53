#include "os/guards.h"

#include <array>
#include <cerrno>

namespace logcore {
namespace {

sigset_t signals_for(Discreet::Block block) {
  sigset_t blocked{};
  if (block == Discreet::Block::all) {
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
  return blocked;
}

}  // namespace

Discreet::Discreet(Block block) : errno_(errno) {
  // Made by the first guard, as the library loads, so no signal handler finds them half made.
  static const std::array sets{signals_for(Block::write_signals), signals_for(Block::all)};
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  ::pthread_sigmask(SIG_BLOCK, &sets[static_cast<std::size_t>(block)], &mask_);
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

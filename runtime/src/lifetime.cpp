#include "lifetime.h"

#include <logcore/log.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <stdexcept>
#include <thread>

namespace xpurt {
namespace {

std::atomic<bool> used{false};
std::atomic<bool> forked{false};
std::atomic<bool> exiting{false};
std::atomic<int> users{0};
std::atomic<void (*)()> pending_drain{nullptr};
thread_local int own_uses = 0;

void close_device() noexcept {
  // A thread that exits from inside an operator, through a signal handler, would wait for itself.
  if (forked || own_uses > 0) return;
  exiting = true;
  while (users > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  try {
    if (const auto drain = pending_drain.exchange(nullptr)) {
      // Waiting in this thread, whose thread-locals are destroyed, corrupts the driver's heap.
      std::async(std::launch::async, drain).get();
    }
  } catch (const std::exception& error) {
    IPEX_ERR_LOG("RUNTIME", "device", "work failed during exit: {}", error.what());
  }
}

void on_process_exit(int status, void* /*unused*/) {
  if (!forked) {
    close_device();
    return;
  }
  // SYCL's own exit handlers come next, and would wait for threads that only the parent has.
  logcore::flush();
  static_cast<void>(std::fflush(nullptr));
  _exit(status);
}

/// oneDNN makes statics as it runs, so they are destroyed before any exit handler that we could
/// have registered. Only the exiting thread's thread-locals go earlier.
struct MainThreadExit {
  ~MainThreadExit() { close_device(); }
};

__attribute__((constructor)) void watch_process() {
  pthread_atfork(nullptr, nullptr, [] { forked = used.load(); });
  if (gettid() == getpid()) {
    static thread_local const MainThreadExit watcher;
  }
}

}  // namespace

DeviceUse::DeviceUse() {
  if (forked) {
    throw std::runtime_error(
        "the device cannot be used in a process forked after it started: fork before the first "
        "operator, or use multiprocessing's 'spawn' start method");
  }
  if (own_uses++ > 0) return;
  if (!used) used = true;
  ++users;
  if (exiting) {
    --users;
    --own_uses;
    throw std::runtime_error("the device is closed because the process is exiting");
  }
}

DeviceUse::~DeviceUse() {
  if (--own_uses == 0) --users;
}

bool in_forked_child() noexcept { return forked; }

void drain_at_exit(void (*drain)()) {
  pending_drain = drain;
  on_exit(on_process_exit, nullptr);
}

}  // namespace xpurt

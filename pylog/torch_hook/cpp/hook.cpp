// What Python calls. The rest is in headers, so that PyTorch's own are parsed only once.
#include <logcore/settings.h>
#include <pthread.h>

#include "cpu_memory.h"
#include "device_memory.h"
#include "operators.h"

namespace pylog::torch_hook {
namespace {

at::CallbackHandle callback = at::INVALID_CALLBACK_HANDLE;

}  // namespace

/// Call it once, before the rest.
PYLOG_EXPORT void pylog_install(const char* folder_of_torch) {
  torch_folder = folder_of_torch;
  const auto unlock = [] { Ledger::mutex.unlock(); };
  ::pthread_atfork([] { Ledger::mutex.lock(); }, unlock, unlock);
  Operator::checks_nan = logcore::get_check_nan();
  callback = at::addGlobalCallback(make_callback());
}

/// The callback is disabled, never removed: removal is unsafe while other threads run operators.
PYLOG_EXPORT void pylog_switch(bool on) {
  WatchedAllocator::watch(on);
  (on ? at::reenableCallback : at::disableCallback)(callback);
}

PYLOG_EXPORT void pylog_set_compiling(bool compiling) { this_thread.compiling = compiling; }

PYLOG_EXPORT void pylog_show_collective_count() { SequenceNumber::show_count(); }

PYLOG_EXPORT void pylog_on_cache_event(const CacheEvent& event) noexcept {
  quietly([&] { report(event); });
}

PYLOG_EXPORT void pylog_set_capture_test(bool (*is_capturing)()) {
  cuda_is_capturing = is_capturing;
}

/// Of the accelerator in use, else of the CPU. `device` stays valid.
PYLOG_EXPORT std::int64_t pylog_take_recent_peak(const char** device) {
  Ledger* accelerator = busy_accelerator;
  Ledger& ledger = accelerator != nullptr ? *accelerator : WatchedAllocator::ledger;
  *device = ledger.device().c_str();
  return ledger.take_recent_peak();
}

}  // namespace pylog::torch_hook

// Turns the events of an accelerator's caching allocator into records.
#pragma once

#include <atomic>
#include <limits>

#include "cache_event.h"
#include "ledger.h"

namespace pylog::torch_hook {

/// The ledger of the accelerator that last allocated, if any has.
inline std::atomic<Ledger*> busy_accelerator{nullptr};

/// A build of PyTorch has one kind of accelerator, and reports on a device under that one's lock.
inline Ledger& ledger_of(c10::Device device) {
  static std::array<Ledger*, std::numeric_limits<c10::DeviceIndex>::max() + 1> ledgers{};
  Ledger*& ledger = ledgers.at(device.index());
  if (ledger == nullptr) ledger = new Ledger(device);
  return *ledger;
}

inline void report_segment(logcore::Text what, const CacheEvent& event, const Ledger& ledger) {
  using logcore::field;
  logcore::write(logcore::channel("MEMORY", "cache"), logcore::Level::debug,
                 {what,
                  {field("bytes", event.size), field("ptr", event.address),
                   field("device", ledger.device())}});
}

/// A tracker cannot be detached, so blocks are followed even while logging is off.
inline void report(const CacheEvent& event) {
  if (this_thread.checking_values && event.kind == CacheEvent::Kind::alloc) return;
  Ledger& ledger = ledger_of(event.device);
  switch (event.kind) {
    case CacheEvent::Kind::alloc:
      busy_accelerator.store(&ledger, std::memory_order_release);
      return ledger.allocated(event.address, event.size);
    case CacheEvent::Kind::free:
      return ledger.freed(event.address);
    case CacheEvent::Kind::reserve:
      return report_segment("reserve", event, ledger);
    case CacheEvent::Kind::release:
      return report_segment("release", event, ledger);
    case CacheEvent::Kind::out_of_memory:
      return ledger.failed(event.size);
  }
}

}  // namespace pylog::torch_hook

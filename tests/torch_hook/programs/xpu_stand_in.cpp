// Takes the place of libc10_xpu where there is no device.
#include <c10/core/CachingDeviceAllocator.h>

using c10::CachingDeviceAllocator::AllocatorTraceTracker;
using c10::CachingDeviceAllocator::TraceEntry;

namespace {
AllocatorTraceTracker attached;
}

namespace c10::xpu::XPUCachingAllocator {
void attachAllocatorTraceTracker(AllocatorTraceTracker tracker) { attached = std::move(tracker); }
}  // namespace c10::xpu::XPUCachingAllocator

extern "C" void replay() {
  const auto tell = [](TraceEntry::Action action, std::size_t size) {
    attached(TraceEntry(action, 1, 0x1000, size, nullptr, {0, 0}, 0));
  };
  tell(TraceEntry::SEGMENT_ALLOC, 2048);
  tell(TraceEntry::ALLOC, 512);
  tell(TraceEntry::OOM, 4096);
  tell(TraceEntry::FREE_REQUESTED, 512);
  tell(TraceEntry::FREE_COMPLETED, 512);
  tell(TraceEntry::SEGMENT_FREE, 2048);
}

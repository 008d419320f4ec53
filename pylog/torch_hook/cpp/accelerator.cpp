// What needs CUDA's headers, or with PYLOG_XPU the XPU's. It is built apart from the hook, so that
// operators are still logged where those are missing.
#include <optional>

#include "cache_event.h"

#ifdef PYLOG_XPU
#include <c10/core/CachingDeviceAllocator.h>

// As in c10/xpu/XPUCachingAllocator.h, which needs SYCL's headers; PyTorch does not bring those.
namespace c10::xpu::XPUCachingAllocator {
C10_IMPORT void attachAllocatorTraceTracker(CachingDeviceAllocator::AllocatorTraceTracker tracker);
}
namespace allocator = c10::xpu::XPUCachingAllocator;
constexpr c10::DeviceType kDeviceType = c10::kXPU;
#else
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGraphsC10Utils.h>

namespace allocator = c10::cuda::CUDACachingAllocator;
constexpr c10::DeviceType kDeviceType = c10::kCUDA;
#endif

namespace pylog::torch_hook {
namespace {

template <class Action>
std::optional<CacheEvent::Kind> kind_of(Action action) {
  switch (action) {
    case Action::ALLOC:
      return CacheEvent::Kind::alloc;
    case Action::FREE_REQUESTED:
      return CacheEvent::Kind::free;
    case Action::SEGMENT_ALLOC:
    case Action::SEGMENT_MAP:
      return CacheEvent::Kind::reserve;
    case Action::SEGMENT_FREE:
    case Action::SEGMENT_UNMAP:
      return CacheEvent::Kind::release;
    case Action::OOM:
      return CacheEvent::Kind::out_of_memory;
    default:
      return std::nullopt;
  }
}

}  // namespace

/// Call it once the devices are initialised, since each keeps its own trackers. False if the
/// allocator takes none, as cudaMallocAsync does not.
PYLOG_EXPORT bool pylog_listen_to_cache(CacheListener listener) noexcept {
  try {
    allocator::attachAllocatorTraceTracker([listener](const auto& entry) {
      if (const auto kind = kind_of(entry.action_)) {
        listener({*kind, c10::Device(kDeviceType, entry.device_),
                  reinterpret_cast<const void*>(entry.addr_), entry.size_});
      }
    });
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

#ifndef PYLOG_XPU
PYLOG_EXPORT bool pylog_is_capturing() {
  return c10::cuda::currentStreamCaptureStatusMayInitCtx() != c10::cuda::CaptureStatus::None;
}
#endif

}  // namespace pylog::torch_hook

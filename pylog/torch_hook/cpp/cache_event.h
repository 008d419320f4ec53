// What accelerator.cpp, a library of its own, tells the hook.
#pragma once

#include <c10/core/Device.h>

#include <cstddef>
#include <cstdint>

#define PYLOG_EXPORT extern "C" __attribute__((visibility("default")))

namespace pylog::torch_hook {

struct CacheEvent {
  enum class Kind : std::uint8_t { alloc, free, reserve, release, out_of_memory };

  Kind kind;
  c10::Device device;
  const void* address;
  std::size_t size;
};

/// Called with the device's allocator locked, so it must not need the GIL.
using CacheListener = void (*)(const CacheEvent& event) noexcept;

}  // namespace pylog::torch_hook

// The devices. Operators run on the first, which starts on first use.
#pragma once

#include <xpurt/export.h>

#include <cstdint>
#include <string>

namespace xpurt {

struct DeviceProperties {
  std::string name;
  std::string type;  // "gpu" or "cpu"
  std::string platform_name;
  std::string driver_version;
  std::uint64_t total_memory;  // in bytes
  std::uint32_t max_compute_units;
  bool has_fp64;
};

/// Intel's GPUs, or their tiles (see IPEX_TILE_AS_DEVICE); if there are none, the CPUs. May be 0.
XPURT_API int device_count();

XPURT_API DeviceProperties get_device_properties(int device = 0);

/// The name its driver gives it.
XPURT_API std::string get_device_name();

/// Returns once everything launched so far is done, on every stream.
XPURT_API void synchronize();

}  // namespace xpurt

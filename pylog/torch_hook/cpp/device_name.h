#pragma once

#include <c10/core/Device.h>

#include <array>
#include <atomic>
#include <string>

namespace pylog::torch_hook {

/// It stays valid. `Device::str()` is too slow to call for each record.
inline std::string_view name_of(c10::Device device) {
  if (device.is_cpu()) return "cpu";
  using ByIndex = std::array<std::atomic<const std::string*>, 1 << (8 * sizeof device.index())>;
  static std::array<ByIndex, c10::COMPILE_TIME_MAX_DEVICE_TYPES> names{};
  auto& name = names.at(static_cast<std::size_t>(device.type()))[device.index() + 1];
  if (name.load() == nullptr) name = new std::string(device.str());
  return *name.load();
}

}  // namespace pylog::torch_hook

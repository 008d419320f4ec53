#pragma once

#include <c10/core/Device.h>

#include <string>

namespace pylog::torch_hook {

/// `Device::str()` is too slow to call for each record of a CPU program.
inline std::string name_of(c10::Device device) { return device.is_cpu() ? "cpu" : device.str(); }

}  // namespace pylog::torch_hook

// Finds the devices that the runtime can use.
#pragma once

#include <sycl/device.hpp>
#include <sycl/platform.hpp>
#include <vector>

namespace xpurt {

/// Looked for once. The caller holds a DeviceUse.
const std::vector<sycl::device>& usable_devices();

}  // namespace xpurt

// The one device, which starts on first use and runs launches in their order.
#pragma once

#include <xpurt/export.h>

#include <string>

namespace xpurt {

/// The name its driver gives it.
XPURT_API std::string get_device_name();

/// Returns once everything launched so far is done.
XPURT_API void synchronize();

}  // namespace xpurt

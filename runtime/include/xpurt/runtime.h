// Everything a C++ caller needs.
//
// Any thread may call anything. A call throws std::invalid_argument for bad shapes, dtypes or
// options, OutOfMemory when the device or the cap has no room, and std::runtime_error for the rest:
// no device, a forked child, or a process that has begun to exit.
#pragma once

#include <xpurt/device.h>
#include <xpurt/math_mode.h>
#include <xpurt/memory.h>
#include <xpurt/ops.h>
#include <xpurt/stream.h>
#include <xpurt/tensor.h>

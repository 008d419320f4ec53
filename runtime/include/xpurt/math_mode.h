// How much precision float32 convolutions and matrix products may give up for speed.
#pragma once

#include <xpurt/export.h>

#include <cstdint>
#include <string_view>

namespace xpurt {

/// The narrowest type that the inputs may be rounded to, on a device that is faster for it.
enum class FP32MathMode : std::uint8_t { FP32, TF32, BF32 };

/// The setter's value, or else IPEX_FP32_MATH_MODE's, or ITEX_FP32_MATH_MODE's, or FP32.
XPURT_API FP32MathMode get_fp32_math_mode();

/// Applies to every thread's later launches.
XPURT_API void set_fp32_math_mode(FP32MathMode mode);

/// Takes a name or a number, as the variable does. Throws std::invalid_argument for anything else.
XPURT_API FP32MathMode parse_fp32_math_mode(std::string_view text);

XPURT_API const char* name_of(FP32MathMode mode);

}  // namespace xpurt

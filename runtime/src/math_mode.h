// The math mode as oneDNN takes it. Whatever is built for one mode must be cached by that mode.
#pragma once

#include <xpurt/math_mode.h>

#include <oneapi/dnnl/dnnl_common.hpp>

namespace xpurt {

inline dnnl::fpmath_mode to_dnnl(FP32MathMode mode) {
  if (mode == FP32MathMode::TF32) return dnnl::fpmath_mode::tf32;
  return mode == FP32MathMode::BF32 ? dnnl::fpmath_mode::bf16 : dnnl::fpmath_mode::strict;
}

}  // namespace xpurt

#include <logcore/write.h>
#include <xpurt/math_mode.h>

#include <array>
#include <atomic>

#include "variables.h"

namespace xpurt {
namespace {

constexpr std::array kNames{"FP32", "TF32", "BF32"};
constexpr const char* kValid = "the FP32 math mode is FP32, TF32 or BF32";

FP32MathMode announced(FP32MathMode mode) {
  logcore::announce("math", "fp32_math_mode", {logcore::field("mode", name_of(mode))});
  return mode;
}

std::atomic<FP32MathMode>& setting() {
  static std::atomic<FP32MathMode> mode =
      announced(read_variable("FP32_MATH_MODE", parse_fp32_math_mode, FP32MathMode::FP32));
  return mode;
}

}  // namespace

FP32MathMode get_fp32_math_mode() { return setting(); }

void set_fp32_math_mode(FP32MathMode mode) {
  if (setting() != mode) setting() = announced(mode);
}

FP32MathMode parse_fp32_math_mode(std::string_view text) {
  const std::size_t place =
      parse_choice(text, {kNames[0], kNames[1], kNames[2], "0", "1", "2"}, kValid);
  return static_cast<FP32MathMode>(place % kNames.size());
}

const char* name_of(FP32MathMode mode) {
  const auto place = static_cast<std::size_t>(mode);
  if (place >= kNames.size()) throw std::invalid_argument(kValid);
  return kNames[place];
}

}  // namespace xpurt

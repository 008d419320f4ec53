// Logs seeded random arguments through the core's own formatting, with fmt's text as a field.
#include <cmath>
#include <cstring>
#include <random>

#include "scenario.h"

#define BOTH(...) IPEX_INFO_LOG("APP", "", __VA_ARGS__, field("fmt", fmt::format(__VA_ARGS__)))

SCENARIO(compare) {
  std::mt19937_64 random(std::stoul(arguments[0]));
  for (int round = 0; round < 4000; ++round) {
    const std::uint64_t bits = random();
    double any = 0;
    std::memcpy(&any, &bits, sizeof any);
    const auto whole = static_cast<std::int64_t>(bits) >> (random() % 64);
    const double ordinary =
        std::ldexp(static_cast<double>(whole), -static_cast<int>(random() % 110));
    const double tie =
        std::ldexp(static_cast<double>(whole % 100000), -static_cast<int>(random() % 12));
    const double nines = static_cast<double>(whole % 1000) - std::pow(0.1, random() % 12) / 2;
    for (const double x : {any, ordinary, tie, nines}) {
      BOTH("{:.0f} {:.1f} {:.2f} {:.3f} {:.4f} {:.5f} {:.6f} {:.7f} {:.8f} {:.9f} {}", x, x, x, x,
           x, x, x, x, x, x, x);
    }
    BOTH("{}|{}|{}|{:.3f}|{}", whole, bits, static_cast<float>(tie), static_cast<float>(tie),
         static_cast<short>(whole));
    const auto* address = reinterpret_cast<const void*>(bits >> (random() % 64));
    BOTH("at {}", address);
  }
  for (const double x :
       {0.0, -0.0, HUGE_VAL, -HUGE_VAL, std::nan(""), 5e-324, 0x1p52, 0x1p52 - 0.5}) {
    BOTH("{:.0f} {:.3f} {}", x, x, x);
  }
  BOTH("at {}", static_cast<const void*>(nullptr));
}

// latency PATH: prints, in nanoseconds, the median and the 99.9th percentile of calls that come in
// bursts, then the time of a call that its level stops, and of one that its component does. Compile
// it with `-include loggers/NAME.h`.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
constexpr int kBursts = 1000;
constexpr int kCallsInABurst = 200;

double nanoseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

/// Sorted.
template <class Call>
std::vector<double> times_of(Call call) {
  std::vector<double> times(std::size_t{kBursts} * kCallsInABurst);
  for (std::size_t n = 0; n < times.size(); ++n) {
    if (n % kCallsInABurst == 0) std::this_thread::sleep_for(std::chrono::microseconds(500));
    const auto start = Clock::now();
    call(n);
    times[n] = nanoseconds_since(start);
  }
  std::sort(times.begin(), times.end());
  return times;
}

template <class Call>
double stopped_call(Call call) {
  constexpr long kCalls = 200'000'000;
  const auto start = Clock::now();
#pragma GCC unroll 8  // or the loop's own branch is what gets measured
  for (long n = 0; n < kCalls; ++n) {
    call(n);
    asm volatile("" ::: "memory");  // keeps the compiler from reading the level only once
  }
  return nanoseconds_since(start) / kCalls;
}

}  // namespace

int main(int /*count*/, char** words) {
  open_log("file", words[1], 0);
  const std::string name = "conv2d";
  const std::vector<double> clock_alone = times_of([](std::size_t /*n*/) {});
  const std::vector<double> calls = times_of([&](std::size_t n) {
    LOG("launch {} n={} t={:.3f}", name, n, static_cast<double>(n) * 0.37);
  });
  flush_log();
  const double reading = clock_alone[clock_alone.size() / 2];
  std::printf("%f %f %f %f\n", calls[calls.size() / 2] - reading,
              calls[calls.size() * 999 / 1000] - reading,
              stopped_call([](long n) { LOG_STOPPED("launch n={}", n); }),
              stopped_call([](long n) { LOG_ELSEWHERE("launch n={}", n); }));
}

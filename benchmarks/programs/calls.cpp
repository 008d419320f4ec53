// calls KIND COUNT: prints the nanoseconds that one call of this kind takes.
#include <logcore/log.h>

#include <chrono>
#include <cstdio>

#define LAUNCH(n) "launch {} n={} t={:.3f}", "conv2d", n, static_cast<double>(n) * 0.37

namespace {

template <class Call>
void measure(long count, Call call) {
  const auto start = std::chrono::steady_clock::now();
  for (long index = 0; index < count; ++index) call(index);
  logcore::flush();
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", taken.count() / static_cast<double>(count));
}

}  // namespace

int main(int /*count*/, char** words) {
  const std::string kind = words[1];
  const long count = std::stol(words[2]);
  if (kind == "line") {
    measure(count, [](long n) { IPEX_INFO_LOG("OPS", "conv", LAUNCH(n)); });
  } else if (kind == "name") {
    measure(count, [](long /*n*/) { IPEX_SCOPE(INFO, "OPS", "dnnl", "conv2d"); });
  } else if (kind == "scope") {
    measure(count, [](long /*n*/) {
      IPEX_SCOPE(INFO, "OPS", "dnnl", "conv2d", logcore::field("inputs", "f32[1,3,224,224]"));
    });
  } else if (kind == "plain-event") {
    measure(count, [](long n) {
      IPEX_EVENT_LOG("OPS", "sycl", "kernel", "submit", LAUNCH(n));
      IPEX_EVENT_LOG("OPS", "sycl", "kernel", "wait", "it is queued");
      IPEX_INFO_EVENT_END("OPS", "sycl", "kernel", "done", "it has finished");
    });
  } else if (kind == "event") {
    measure(count, [](long n) {
      IPEX_EVENT_LOG("OPS", "sycl", "kernel", "submit", LAUNCH(n));
      IPEX_EVENT_LOG("OPS", "sycl", "kernel", "wait", LAUNCH(n));
      IPEX_INFO_EVENT_END("OPS", "sycl", "kernel", "done", LAUNCH(n));
    });
  }
}

// Log from C++:
//   g++ -std=c++17 samples/hello.cpp -o hello $(pylog config --cflags --libs)
//   IPEX_LOG_LEVEL=INFO ./hello
#include <logcore/log.h>

#include <numeric>
#include <vector>

int main() {
  const std::vector<float> input(1000, 0.5F);
  IPEX_INFO_LOG("MEMORY", "", "alloc", logcore::field("bytes", input.size() * sizeof(float)));

  // A scope times itself, and is named in the log if the process dies or hangs inside it.
  IPEX_SCOPE(INFO, "OPS", "cpu", "sum", logcore::field("inputs", std::vector{"f32[1000]"}));

  // An event's steps are written together, at its END.
  IPEX_EVENT_LOG("OPS", "cpu", "reduce", "start", "adding {} numbers", input.size());
  const float total = std::accumulate(input.begin(), input.end(), 0.0F);
  IPEX_INFO_EVENT_END("OPS", "cpu", "reduce", "done", "total {:.1f}", total);

  IPEX_DEBUG_LOG("OPS", "cpu", "only at DEBUG or TRACE");
}

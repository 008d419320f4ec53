// Native code in a Python process. Loaded with ctypes.
#include <logcore/log.h>

#include <thread>
#include <vector>

extern "C" {

void native_log(const char* component, const char* message) {
  IPEX_INFO_LOG(component, "native", "{}", message);
}

void native_ops_and_memory() {
  IPEX_INFO_LOG("OPS", "native", "op");
  IPEX_INFO_LOG("MEMORY", "native", "alloc");
}

void native_set_level(const char* level) { logcore::set_log_level(level); }

void native_threads(int count, int records) {
  std::vector<std::thread> threads(static_cast<std::size_t>(count));
  for (std::thread& thread : threads) {
    thread = std::thread([records] {
      for (int number = 0; number < records; ++number) IPEX_INFO_LOG("OPS", "", "{}", number);
    });
  }
  for (std::thread& thread : threads) thread.join();
}
}

// Logs before main and after it, and from a thread that is never joined.
#include <logcore/log.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

namespace {

struct Noisy {
  const char* name;
  explicit Noisy(const char* given) : name(given) { IPEX_INFO_LOG("APP", "", "{} made", name); }
  ~Noisy() { IPEX_INFO_LOG("APP", "", "{} destroyed", name); }
};

const Noisy global("static");
std::atomic<int> returned{0};

}  // namespace

int main() {
  std::atexit([] { IPEX_INFO_LOG("APP", "", "atexit"); });
  std::thread([] { thread_local const Noisy local("thread_local"); }).join();
  std::thread([] {
    while (true) {
      IPEX_INFO_LOG("APP", "detached", "{}", returned.load());
      ++returned;
    }
  }).detach();
  while (returned < 1000) ::usleep(100);
}

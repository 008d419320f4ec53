// lines MODE PATH SHAPE COUNT THREADS PROCESSES: logs COUNT lines in all. Prints the seconds that
// took, flush included, and the CPU seconds of all processes, a writer's included. Compile it with
// `-include loggers/NAME.h`.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <thread>
#include <vector>

namespace {

using Loop = std::function<void(long count)>;

const std::string name = "conv2d";
const std::string device = "xpu:0";
const std::string kilobyte(1024, 'x');
const std::string non_ascii = "συνέλιξη 卷积";
const std::string file = "/data/shards/train-00017-of-00256.tar";

double real(long number) { return static_cast<double>(number); }

#define SHAPE(label, call)              \
  {label, [](long count) {              \
     for (long n = 0; n < count; ++n) { \
       call;                            \
     }                                  \
   }}

const std::map<std::string, Loop> shapes{
    SHAPE("launch", LOG("launch {} n={} t={:.3f}", name, n, real(n) * 0.37)),
    SHAPE("constant", LOG("the queue is empty")),
    SHAPE("integers", LOG("block {} of {} at offset {}", n, count, n * 4096)),
    SHAPE("floats", LOG("loss {} rate {}", 1.0 / real(n + 1), real(n) * 1e-3)),
    SHAPE("strings", LOG("{} on {} after {}", name, device, name)),
    SHAPE("padded", LOG("{:>12} {:#x}", name, n)),
    SHAPE("non-ASCII", LOG("{} n={}", non_ascii, n)),
    SHAPE("kilobyte", LOG("graph {}", kilobyte)),
    SHAPE("fields", LOG_ALLOCATION(n * 64, device, n * 4096)),
    SHAPE("path", LOG("opened \"{}\" cached={} mode={}", file, n % 3 == 0, 'r')),
    SHAPE("progress",
          LOG("step {:6d} lr={:.2e} done={:5.1f}%", n, 1.0 / real(n + 9), real(n % 997) / 10)),
};

void log_from_threads(const Loop& loop, long count, int threads) {
  std::vector<std::thread> running;
  running.reserve(static_cast<std::size_t>(threads));
  for (int thread = 0; thread < threads; ++thread) running.emplace_back(loop, count / threads);
  for (std::thread& thread : running) thread.join();
  flush_log();
}

/// Shared by the processes, which start together.
struct Race {
  std::atomic<int> ready{0};
  std::atomic<int> finished{0};
  std::chrono::steady_clock::time_point start;
  std::chrono::duration<double> taken;
};

double seconds(const timeval& time) { return real(time.tv_sec) + (real(time.tv_usec) / 1e6); }

}  // namespace

int main(int /*count*/, char** words) {
  const int processes = std::stoi(words[6]);
  Race& race = *new (::mmap(nullptr, sizeof(Race), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Race();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // so that the writer's time is counted among our children's
  for (int process = 0; process < processes; ++process) {
    if (::fork() != 0) continue;
    open_log(words[1], words[2], process);
    if (++race.ready == processes) race.start = std::chrono::steady_clock::now();
    while (race.ready < processes) ::usleep(100);
    log_from_threads(shapes.at(words[3]), std::stol(words[4]) / processes, std::stoi(words[5]));
    if (++race.finished == processes) race.taken = std::chrono::steady_clock::now() - race.start;
    return 0;
  }
  while (::wait(nullptr) > 0) {
  }
  rusage used{};
  ::getrusage(RUSAGE_CHILDREN, &used);
  std::printf("%f %f\n", race.taken.count(), seconds(used.ru_utime) + seconds(used.ru_stime));
}

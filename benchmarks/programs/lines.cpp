// lines LOGGER SHAPE THREADS COUNT PATH: logs COUNT lines and prints the seconds that took, flush
// included. LOGGER is logcore, set up by its variables, or spdlog.
#include <logcore/log.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/spdlog.h>

#include <chrono>
#include <thread>
#include <vector>

namespace {

template <class Body>
double timed_threads(int threads, long count, Body body) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::thread> running;
  running.reserve(static_cast<std::size_t>(threads));
  for (int thread = 0; thread < threads; ++thread) {
    running.emplace_back([&] {
      for (long index = 0; index < count / threads; ++index) body(index);
    });
  }
  for (std::thread& thread : running) thread.join();
  logcore::flush();
  spdlog::default_logger_raw()->flush();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

#define SHAPE(name, ...)                                                                       \
  if (shape == name) {                                                                         \
    seconds = ours ? timed_threads(threads, count,                                             \
                                   [&]([[maybe_unused]] long n) {                              \
                                     IPEX_INFO_LOG("OPS", "conv", __VA_ARGS__);                \
                                   })                                                          \
                   : timed_threads(threads, count,                                             \
                                   [&]([[maybe_unused]] long n) { peer->info(__VA_ARGS__); }); \
  }

int main(int /*count*/, char** words) {
  const bool ours = std::string(words[1]) == "logcore";
  const std::string shape = words[2];
  const int threads = std::stoi(words[3]);
  const long count = std::stol(words[4]);
  std::shared_ptr<spdlog::logger> peer;
  if (ours) {
    logcore::set_log_output_file_path(words[5]);
  } else {
    peer = spdlog::rotating_logger_mt("OPS/conv", words[5], std::size_t{10} << 20, 9);
    peer->set_pattern("%Y-%m-%dT%H:%M:%S.%f%z\t%l\t%n\t%P:%t\t%v");
    spdlog::set_default_logger(peer);
  }
  const std::string name = "conv2d";
  const std::string kilobyte(1024, 'x');
  const std::string greek = "συνέλιξη 卷积";
  double seconds = 0;
  SHAPE("launch", "launch {} n={} t={:.3f}", name, n, static_cast<double>(n) * 0.37)
  SHAPE("constant", "the queue is empty")
  SHAPE("integers", "block {} of {} at offset {}", n, count, n * 4096)
  SHAPE("floats", "loss {} rate {}", 1.0 / static_cast<double>(n + 1),
        static_cast<double>(n) * 1e-3)
  SHAPE("padded", "{:>12} {:#x}", name, n)
  SHAPE("non-ASCII", "{} n={}", greek, n)
  SHAPE("kilobyte", "graph {}", kilobyte)
  fmt::print("{}\n", seconds);
}

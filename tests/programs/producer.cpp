// producer numbered NAME THREADS COUNT LONGEST FLUSH_EVERY: logs numbered records, and keeps in
// NAME.acks how far each thread has got: 0 before its scope, then 1 + the calls that returned.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "scenario.h"

void produce(const Arguments& arguments, bool then_killed) {
  const std::string& name = arguments[0];
  const int threads = std::stoi(arguments[1]);
  const long count = std::stol(arguments[2]);
  const std::string padding(std::stoul(arguments[3]), 'x');
  const long flush_every = std::stol(arguments[4]);

  constexpr std::size_t kPage = 4096;
  const int file = ::open((name + ".acks").c_str(), O_RDWR | O_CREAT, 0600);
  REQUIRE(::ftruncate(file, kPage) == 0);
  auto* acks =
      static_cast<std::atomic<long>*>(::mmap(nullptr, kPage, PROT_WRITE, MAP_SHARED, file, 0));

  std::atomic<int> finished{0};
  on_threads(threads, [&](int thread) {
    const std::string source = name + "." + std::to_string(thread);
    IPEX_SCOPE(DEBUG, "OPS", "", source);
    acks[thread] = 1;
    for (long number = 0; number < count; ++number) {
      // Mostly short; now and then, any length up to the longest.
      const auto mixed = static_cast<std::size_t>(number) * 2654435761U;
      const std::size_t size = number % 61 == 60
                                   ? mixed % (padding.size() + 1)
                                   : std::min<std::size_t>(mixed % 16, padding.size());
      IPEX_INFO_LOG("APP", "", "{} {} {} {}.", source, number, size,
                    std::string_view(padding).substr(0, size));
      acks[thread].store(number + 2, std::memory_order_release);
      if (flush_every > 0 && number % flush_every == flush_every - 1) logcore::flush();
    }
    if (!then_killed) return;
    if (++finished == threads) std::raise(SIGKILL);
    ::pause();
  });
}

SCENARIO(numbered_then_killed) { produce(arguments, true); }

SCENARIO(numbered) {
  produce(arguments, false);
  const logcore::Stats stats = logcore::stats();
  std::printf("%lu %lu %lu\n", stats.written, stats.waited, stats.dropped);
}

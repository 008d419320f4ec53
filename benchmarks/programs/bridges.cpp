// bridges ROUTE COUNT PATH: logs COUNT lines and prints the nanoseconds of one, flush included.
// PATH is spdlog's file; ours is set up by its variables.
#include <logcore/spdlog.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

int main(int /*count*/, char** words) {
  const std::string route = words[1];
  const long count = std::stol(words[2]);
  const auto file = std::make_shared<spdlog::sinks::basic_file_sink_mt>(words[3]);
  file->set_pattern("%Y-%m-%dT%H:%M:%S.%f%z\t%l\t%n\t%P:%t\t%v");
  spdlog::logger logger("db", file);
  logcore::Sink sink;
  if (route == "spdlog to ours") logger.sinks() = {std::make_shared<logcore::SpdlogSink>()};
  if (route == "ours to spdlog") sink = logcore::to_spdlog(file);
  if (route == "ours to sink") sink = logcore::Sink([](const logcore::SinkRecord& /*record*/) {});

  const auto start = std::chrono::steady_clock::now();
  if (route.rfind("ours", 0) == 0) {
    for (long n = 0; n < count; ++n) IPEX_INFO_LOG("APP", "db", "launch {} n={}", "conv2d", n);
  } else {
    for (long n = 0; n < count; ++n) logger.info("launch {} n={}", "conv2d", n);
  }
  logger.flush();
  logcore::flush();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  fmt::print("{}\n", time.count() / static_cast<double>(count));
}

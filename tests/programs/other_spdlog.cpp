// Someone else's library, which exports its own spdlog and fmt.
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

extern "C" void their_log() {
  static const auto logger = spdlog::stdout_logger_mt("theirs");
  logger->set_pattern("%n %v");
  int loggers = 0;
  spdlog::apply_all([&](const auto& /*logger*/) { ++loggers; });
  logger->info("{:>5.1f} with {} loggers", 2.25, loggers);
}

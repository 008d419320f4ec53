// A program with an spdlog of its own.
#include <logcore/spdlog.h>
#include <spdlog/async.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "scenario.h"

spdlog::sink_ptr console(const std::string& pattern) {
  auto sink = std::make_shared<spdlog::sinks::stdout_sink_st>();
  sink->set_pattern(pattern);
  return sink;
}

SCENARIO(version) { std::printf("%d.%d", SPDLOG_VER_MAJOR, SPDLOG_VER_MINOR); }

SCENARIO(inward) {
  const auto logger = std::make_shared<spdlog::logger>("db");
  logger->sinks().push_back(std::make_shared<logcore::SpdlogSink>());
  logger->set_pattern("%l %v");
  logger->set_level(spdlog::level::trace);
  IPEX_INFO_LOG("OPS", "", "ours");
  logger->debug("filtered");
  logger->log(spdlog::level::off, "no level");
  logger->warn("{} rows of {}", 3, "{} %v\n");
  logger->critical("last");
  logger->flush();
  meet_the_test();
}

SCENARIO(outward) {
  const spdlog::sink_ptr target = console("%E.%f|%l|%n|%t|%v");
  target->set_level(spdlog::level::warn);
  logcore::Sink sink = logcore::to_spdlog(target);
  IPEX_INFO_LOG("OPS", "conv", "below the sink's level");
  IPEX_WARN_LOG("OPS", "conv", "launch {}", "{} %v", field("n", 3));
  IPEX_ERR_LOG("MEMORY", "", "plain");
  sink.remove();
  IPEX_ERR_LOG("MEMORY", "", "after");
}

// Each side takes its own lock first, and then the other's.
SCENARIO(both) {
  const auto shared = std::make_shared<spdlog::sinks::dist_sink_mt>();
  shared->add_sink(console("%v"));
  shared->add_sink(std::make_shared<logcore::SpdlogSink>());
  spdlog::init_thread_pool(64, 1);
  const auto queued = std::make_shared<spdlog::async_logger>("db", shared, spdlog::thread_pool());
  spdlog::logger direct("db", shared);
  const logcore::Sink sink = logcore::to_spdlog(shared);
  on_threads(3, [&](int index) {
    for (int round = 0; round < 1000; ++round) {
      if (index == 0) IPEX_INFO_LOG("OPS", "", "ours {}", round);
      if (index == 1) direct.info("direct {}", round);
      if (index == 2) queued->info("queued {}", round);
    }
  });
  spdlog::shutdown();
}

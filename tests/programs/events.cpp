// Events and scopes.
#include <unistd.h>

#include <csignal>
#include <memory>

#include "scenario.h"

using logcore::Level;

void sleep_ms(int count) { std::this_thread::sleep_for(std::chrono::milliseconds(count)); }

SCENARIO(held) {
  IPEX_EVENT_LOG("OPS", "sycl", "kernel", "submit", "first {}", 1, field("n", 1));
  IPEX_INFO_LOG("OPS", "", "between");
  sleep_ms(20);
  IPEX_EVENT_LOG("OPS", "sycl", std::string("kernel"), "wait", "second");
  sleep_ms(30);
  IPEX_WARN_EVENT_END("OPS", "sycl", "kernel", "done", "third");
}

SCENARIO(every_end) {
  IPEX_TRACE_EVENT_END("OPS", "", "e", "s", "TRACE");
  IPEX_DEBUG_EVENT_END("OPS", "", "e", "s", "DEBUG");
  IPEX_INFO_EVENT_END("OPS", "", "e", "s", "INFO");
  IPEX_WARN_EVENT_END("OPS", "", "e", "s", "WARN");
  IPEX_ERR_EVENT_END("OPS", "", "e", "s", "ERR");
  IPEX_ERROR_EVENT_END("OPS", "", "e", "s", "ERR");
  IPEX_CRITICAL_EVENT_END("OPS", "", "e", "s", "CRITICAL");
  IPEX_FATAL_EVENT_END("OPS", "", "e", "s", "CRITICAL");
}

SCENARIO(reused) {
  on_threads(std::stoi(arguments[0]), [](int thread) {
    for (int use = 0; use < 1000; ++use) {
      IPEX_EVENT_LOG("OPS", "", "id", "a", "{} {}", thread, use);
      IPEX_EVENT_LOG("OPS", "", "id", "b", "{} {}", thread, use);
      IPEX_INFO_EVENT_END("OPS", "", "id", "c", "{} {}", thread, use);
    }
  });
}

SCENARIO(ended_elsewhere) {
  IPEX_EVENT_LOG("OPS", "", "id", "open", "oldest");
  std::thread([] { IPEX_EVENT_LOG("OPS", "", "id", "open", "newer"); }).join();
  for (int end = 0; end < 3; ++end) {
    std::thread([end] { IPEX_INFO_EVENT_END("OPS", "", "id", "close", "end {}", end); }).join();
  }
}

SCENARIO(handle) {
  logcore::Event event(logcore::channel("OPS", "copy"), Level::info,
                       {"transfer", {field("mb", 3)}});
  IPEX_EVENT_STEP(event, "queued", "on {}", "main");
  std::thread([moved = std::move(event)]() mutable { moved.step("copied", {"there"}); }).join();
  try {
    const logcore::Event failing(logcore::channel("OPS"), Level::debug, {"failing"});
    throw std::runtime_error("no");
  } catch (const std::runtime_error&) {
    IPEX_INFO_LOG("OPS", "", "caught");
  }
}

SCENARIO(scopes) {
  IPEX_SCOPE(INFO, "OPS", "dnnl", "outer", field("inputs", std::vector<std::string>{"f32[4]"}));
  {
    logcore::Scope inner(logcore::channel("OPS"), Level::debug, "inner");
    inner.add({field("cached", true)});
    sleep_ms(20);
  }
  try {
    IPEX_SCOPE(DEBUG, "OPS", "", "throwing");
    throw std::runtime_error("no");
  } catch (const std::runtime_error&) {
    return;
  }
}

SCENARIO(untidy_scopes) {
  const auto begin = [](const char* name) {
    return std::make_unique<logcore::Scope>(logcore::channel("OPS"), Level::info, name);
  };
  auto first = begin("ends early");
  auto second = begin("still running");
  auto third = begin("ends elsewhere");
  first.reset();
  std::thread([&] { third.reset(); }).join();
  const auto fourth = begin("innermost");
  std::raise(SIGKILL);
}

void descend(int depth) {
  const std::vector<std::string> inputs(200, "f32[64,3,7,7]");
  IPEX_SCOPE(INFO, "OPS", "", "deep", field("inputs", inputs), field("device", "cpu"));
  if (depth > 1) descend(depth - 1);
}

SCENARIO(deep_scopes) {
  descend(500);
  REQUIRE(logcore::stats().unnoted > 0);
  const std::vector<std::string> inputs(200, "f32[64,3,7,7]");
  IPEX_SCOPE(INFO, "OPS", "", "large", field("inputs", inputs), field("device", "cpu"));
  std::raise(SIGKILL);
}

SCENARIO(waits_twice) {
  for (int turn = 0; turn < 2; ++turn) {
    {
      IPEX_SCOPE(INFO, "APP", "", "load");
      meet_the_test();
    }
    meet_the_test();
  }
}

SCENARIO(operator_waits) {
  const logcore::Gauge live("live");
  live.set(4096);
  IPEX_SCOPE(INFO, "OPS", "dnnl", "forward");
  {
    IPEX_SCOPE(INFO, "OPS", "dnnl", "relu");
  }
  IPEX_SCOPE(INFO, "OPS", "dnnl", "conv2d", field("inputs", std::vector<std::string>{"f32[1,3]"}));
  {
    IPEX_SCOPE(INFO, "MEMORY", "", "unselected");
  }
  if (!arguments.empty()) logcore::set_log_output_file_path(arguments[0]);
  meet_the_test();
}

SCENARIO(idle_rank) {
  logcore::Gauge("seq").set(7);
  {
    IPEX_SCOPE(INFO, "OPS", "", "matmul");
  }
  meet_the_test();
}

SCENARIO(busy_operator) {
  IPEX_SCOPE(INFO, "OPS", "", "epoch");
  for (int step = 0; step < 60; ++step) {
    IPEX_SCOPE(INFO, "OPS", "", "step");
    sleep_ms(25);
  }
}

SCENARIO(many_threads) {
  std::atomic<int> inside{0};
  on_threads(300, [&](int) {
    IPEX_SCOPE(INFO, "OPS", "", "work");
    ++inside;
    while (inside < 300) sleep_ms(1);
  });
  REQUIRE(logcore::stats().unnoted == 300 - 256);
  on_threads(1, [](int) {  // the lanes of ended threads are free again
    IPEX_SCOPE(INFO, "OPS", "", "last");
    std::raise(SIGKILL);
  });
}

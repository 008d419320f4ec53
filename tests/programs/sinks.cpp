// Sinks, as a C++ program uses them.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "scenario.h"

using logcore::Sink;
using logcore::SinkRecord;
using Messages = std::vector<std::string>;

Sink collect(Messages& messages) {
  return Sink([&](const SinkRecord& record) { messages.emplace_back(record.message); });
}

SCENARIO(parts) {
  const Sink sink([](const SinkRecord& r) {
    std::cout << r.time.time_since_epoch() / std::chrono::microseconds(1) << '|'
              << static_cast<int>(r.level) << '|' << r.component << '|' << r.sub << '|'
              << r.rank.value_or(-1) << '|' << r.pid << '|' << r.tid << '|' << r.message << '|'
              << r.fields << '\n';
  });
  IPEX_DEBUG_LOG("OPS", "conv", "filtered");
  IPEX_WARN_LOG("OPS", "conv", "a\t{:>3}", 1, field("n", 2));
  IPEX_INFO_LOG("mine", "", "plain");
  IPEX_SCOPE(INFO, "OPS", "", "scope");
  IPEX_EVENT_LOG("OPS", "", "load", "start", "held");
  IPEX_INFO_EVENT_END("OPS", "", "load", "done", "ended");
}

SCENARIO(removal) {
  Messages first;
  Messages second;
  Sink moved = collect(first);
  Sink kept = std::move(moved);
  int calls = 0;
  Sink once;
  once = Sink([&](const SinkRecord& /*record*/) {
    once.remove();
    ++calls;
  });
  {
    const Sink scoped = collect(second);
    IPEX_INFO_LOG("APP", "", "both");
  }
  IPEX_INFO_LOG("APP", "", "one");
  kept.remove();
  kept.remove();
  IPEX_INFO_LOG("APP", "", "none");
  REQUIRE((first == Messages{"both", "one"}) && second == Messages{"both"} && calls == 1);
  try {
    const Sink empty(nullptr);
  } catch (const std::invalid_argument& error) {
    std::cout << error.what();
  }
}

SCENARIO(unruly) {
  const Sink unruly([](const SinkRecord& /*record*/) {
    IPEX_INFO_LOG("APP", "", "echo");
    errno = EIO;
    throw std::runtime_error("broken");
  });
  Messages messages;
  const Sink other = collect(messages);
  errno = 0;
  IPEX_INFO_LOG("APP", "", "one");
  IPEX_EVENT_LOG("APP", "", "load", "start", "two");
  IPEX_INFO_EVENT_END("APP", "", "load", "done", "three");
  REQUIRE(errno == 0 && (messages == Messages{"one", "two", "three"}));
}

// Here the sink runs under the lock of the open events.
SCENARIO(timing_in_a_sink) {
  const Sink timing([](const SinkRecord& /*record*/) {
    IPEX_SCOPE(INFO, "APP", "", "scope");
    const logcore::Event event(logcore::channel("APP"), logcore::Level::info, {"event"});
    IPEX_EVENT_LOG("APP", "", "inner", "start", "inner start");
    IPEX_INFO_EVENT_END("APP", "", "inner", "done", "inner done");
    logcore::flush();
    logcore::set_log_level("ERR");
  });
  IPEX_INFO_EVENT_END("APP", "", "outer", "done", "outer");
}

// No sink here has a lock, and each passing one's memory is freed as soon as it is removed.
SCENARIO(threads) {
  Messages all;
  const Sink steady = collect(all);
  on_threads(4, [](int /*index*/) {
    for (int round = 0; round < 500; ++round) {
      const auto messages = std::make_unique<Messages>();
      Sink passing = collect(*messages);
      IPEX_INFO_LOG("APP", "", "{}", round);
      passing.remove();
      REQUIRE(!messages->empty());
    }
  });
  REQUIRE(all.size() == 2000);
}

// Another thread is inside the sink at the fork.
SCENARIO(forked) {
  std::atomic<bool> entered{false};
  std::atomic<bool> released{false};
  Sink parents([&](const SinkRecord& /*record*/) {
    entered = true;
    while (!released) std::this_thread::yield();
  });
  std::thread inside([] { IPEX_INFO_LOG("APP", "", "parent"); });
  while (!entered) std::this_thread::yield();
  if (::fork() == 0) {
    Messages messages;
    const Sink own = collect(messages);
    parents.remove();
    IPEX_INFO_LOG("APP", "", "child");
    std::_Exit(messages == Messages{"child"} ? 0 : 1);
  }
  int status = -1;
  ::wait(&status);
  released = true;
  inside.join();
  REQUIRE(status == 0);
}

SCENARIO(exiting) {
  static Messages messages;
  static const Sink sink = collect(messages);
  static std::atomic<int> rounds{0};
  std::thread([] {
    for (; rounds < 100'000; ++rounds) IPEX_INFO_LOG("APP", "", "late");
  }).detach();
  while (rounds < 100) std::this_thread::yield();
}

SCENARIO(exiting_in_a_sink) {
  static const Sink sink([](const SinkRecord& /*record*/) { std::exit(3); });
  IPEX_CRITICAL_LOG("APP", "", "fatal");
}

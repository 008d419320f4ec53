// What real programs do around their logging: threads, fork, signals and exit.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "scenario.h"

SCENARIO(hand_over) {
  std::atomic<int> turn{0};
  on_threads(2, [&](int thread) {
    for (int number = thread; number < 4000; number += 2) {
      while (turn != number) std::this_thread::yield();
      IPEX_INFO_LOG("APP", "", "{}", number);
      ++turn;
    }
  });
}

SCENARIO(forks) {
  std::atomic<bool> done{false};
  std::thread logging([&] {
    for (int number = 0; !done; ++number) {
      IPEX_SCOPE(DEBUG, "OPS", "", "work");
      IPEX_EVENT_LOG("OPS", "", "id", "a", "held");
      IPEX_INFO_LOG("APP", "parent", "{}", number);
      IPEX_DEBUG_EVENT_END("OPS", "", "id", "b", "done");
      if (number % 16 == 0) ::usleep(500);
    }
  });
  std::thread setting([&] {
    for (int number = 0; !done; ++number) {
      logcore::set_log_component(number % 2 == 0 ? "APP;OPS" : "OPS;APP;MEMORY");
      ::usleep(500);
    }
  });
  IPEX_EVENT_LOG("OPS", "", "the parent's", "open", "held");
  {
    IPEX_SCOPE(DEBUG, "OPS", "", "the parent's");
    for (int number = 0; number < std::stoi(arguments[0]); ++number) {
      const pid_t child = ::fork();
      if (child == 0) {
        IPEX_INFO_LOG("APP", "child", "{} {}", number, ::getpid());
        ::_exit(0);
      }
      int status = -1;
      REQUIRE(::waitpid(child, &status, 0) == child && status == 0);
    }
  }
  IPEX_DEBUG_EVENT_END("OPS", "", "the parent's", "close", "done");
  done = true;
  logging.join();
  setting.join();
}

SCENARIO(moving) {
  std::atomic<int> running{3};
  on_threads(4, [&](int thread) {
    for (int move = 0; thread == 3 && running > 0; ++move) {
      logcore::configure({{"output", arguments[static_cast<std::size_t>(move % 2)]},
                          {"sync", move % 5 == 4 ? "1" : "0"}});
    }
    for (int number = 0; thread < 3 && number < 20000; ++number) {
      IPEX_SCOPE(DEBUG, "OPS", "", "work");
      IPEX_EVENT_LOG("APP", "", "id", "a", "{} {}", thread, 2 * number);
      IPEX_INFO_EVENT_END("APP", "", "id", "b", "{} {}", thread, (2 * number) + 1);
    }
    --running;
  });
}

std::atomic<int> signals_handled{0};

SCENARIO(signal_handlers) {
  std::signal(SIGALRM, [](int) {
    IPEX_INFO_LOG("APP", "handler", "{}", signals_handled++);  // NOLINT(bugprone-signal-handler)
  });
  const itimerval often{{0, 200}, {0, 200}};
  IPEX_INFO_LOG("APP", "first", "opens the log");
  ::setitimer(ITIMER_REAL, &often, nullptr);
  int number = 0;
  for (; signals_handled < 300; ++number) {
    IPEX_SCOPE(DEBUG, "OPS", "", "work");
    IPEX_INFO_EVENT_END("APP", "main", "id", "end", "{}", number);
  }
  std::signal(SIGALRM, SIG_IGN);
  std::printf("%d %d\n", number, signals_handled.load());
}

SCENARIO(cancelled) {
  pthread_t thread{};
  static std::atomic<bool> asked{false};
  const auto body = [](void*) -> void* {
    while (!asked) {
    }
    IPEX_INFO_LOG("APP", "", "with a cancellation pending");
    logcore::flush();
    ::pthread_testcancel();
    return nullptr;
  };
  REQUIRE(::pthread_create(&thread, nullptr, body, nullptr) == 0 && ::pthread_cancel(thread) == 0);
  asked = true;
  void* result = nullptr;
  REQUIRE(::pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

SCENARIO(waits_for_children) {
  IPEX_SCOPE(INFO, "OPS", "", "work");
  IPEX_INFO_LOG("APP", "", "before");
  REQUIRE(::wait(nullptr) == -1 && errno == ECHILD);
}

SCENARIO(leaves_signals_alone) {
  sigset_t before{};
  sigset_t after{};
  ::pthread_sigmask(SIG_SETMASK, nullptr, &before);
  meet_the_test();
  for (int number = 0; number < 2000; ++number) IPEX_INFO_LOG("APP", "", "{}", number);
  logcore::flush();
  ::pthread_sigmask(SIG_SETMASK, nullptr, &after);
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    REQUIRE(sigismember(&before, signal) == sigismember(&after, signal));
  }
  REQUIRE(logcore::stats().dropped > 0);
}

SCENARIO(flat_memory) {
  const auto peak_after = [](int count) {
    for (int number = 0; number < count; ++number) {
      IPEX_INFO_LOG("OPS", std::to_string(number), "launch n={}", number);
      if (number % 16 != 0) continue;
      IPEX_SCOPE(DEBUG, "OPS", "", "work");
      IPEX_EVENT_LOG("OPS", "", std::to_string(number), "a", "held");
      IPEX_DEBUG_EVENT_END("OPS", "", std::to_string(number), "b", "done");
    }
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const long early = peak_after(1'000'000);
  const long late = peak_after(19'000'000);
  std::printf("%ld %ld %lu\n", early, late, logcore::stats().written);
}

// Lets one test program hold several scenarios: `program NAME ARGUMENTS...` runs one.
#pragma once

#include <logcore/log.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

using Arguments = std::vector<std::string>;
using logcore::field;

inline auto& scenarios() {
  static std::map<std::string, void (*)(const Arguments&)> all;
  return all;
}

#define SCENARIO(name)                                               \
  void name(const Arguments& arguments);                             \
  const bool name##_known = scenarios().emplace(#name, name).second; \
  void name([[maybe_unused]] const Arguments& arguments)

#define REQUIRE(condition)                                         \
  do {                                                             \
    if (!(condition)) {                                            \
      std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
      std::_Exit(70);                                              \
    }                                                              \
  } while (false)

template <class Body>
void on_threads(int count, Body body) {
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) threads.emplace_back(body, index);
  for (std::thread& thread : threads) thread.join();
}

/// Tells the test that this point is reached, and waits for its answer.
inline void meet_the_test() {
  std::puts("ready");
  std::fflush(stdout);
  while (std::getchar() > '\n') {
  }
}

int main(int count, char** words) {  // NOLINT(misc-definitions-in-headers)
  scenarios().at(words[1])({words + 2, words + count});
}

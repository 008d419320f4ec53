// What each logging thread keeps, so that a record needs no lock but the journal's.
#pragma once

#include <cxxabi.h>
#include <logcore/write.h>

#include "output/output.h"
#include "process/scope_stack.h"

namespace logcore {

/// Written by one thread and read by others.
class Counter {
 public:
  void add(std::uint64_t count = 1) { value_.store(value() + count, std::memory_order_relaxed); }
  std::uint64_t value() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_{0};
};

/// std::uncaught_exceptions() without its two calls. The Itanium C++ ABI fixes this layout.
struct ExceptionGlobals {
  void* caught;
  int uncaught;
};

struct ThreadState {
  bool busy = false;  // so a call that finds it set comes from a signal handler
  int* host_errno = &errno;
  const ExceptionGlobals* exceptions =
      reinterpret_cast<ExceptionGlobals*>(abi::__cxa_get_globals());
  int id = 0;
  Clock clock;

  // Copies of the process's, each as of a value of detail::settings_serial.
  std::uint32_t settings_serial = 0;
  std::shared_ptr<const Settings> settings;
  std::shared_ptr<const Settings> interrupted_settings;  // kept for a call that still reads them
  std::uint32_t output_serial = 0;
  std::shared_ptr<Output> output;  // null while logging is off
  std::uint32_t lane_serial = 0;

  Author author;
  Format format;
  std::optional<Encoder> encoder;
  std::optional<Encoder> handler_encoder;  // made ahead, since a signal handler must not allocate

  struct {
    Counter written, waited, dropped, unnoted;
  } counts;
  ScopeStack scopes;
};

/// One word of static TLS, which even a library that is loaded late can have, saves a call.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadState* known_thread_state;

ThreadState& new_thread_state();

inline ThreadState& this_thread_state() {
  return known_thread_state != nullptr ? *known_thread_state : new_thread_state();
}

}  // namespace logcore

// Lets a language binding say where in its program an operator was called.
#pragma once

#include <xpurt/export.h>

#include <string>
#include <vector>

namespace xpurt {

/// While it lives, this thread's operators have the fields `at` and `stack` at DEBUG.
class XPURT_API Caller {
 public:
  /// `find_stack` gives `file:line` places, innermost first. It runs now, and only at DEBUG.
  explicit Caller(std::vector<std::string> (*find_stack)());
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller();

  /// Null if there is none.
  static const std::vector<std::string>* current_stack() noexcept;

 private:
  std::vector<std::string> stack_;
};

}  // namespace xpurt

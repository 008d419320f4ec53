// What the hook knows of the calling thread.
#pragma once

#include <logcore/detail/buffer.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <exception>

namespace pylog::torch_hook {

/// An operator's name, copied: a block may outlive the library that defined its operator.
class Name {
 public:
  void assign(std::string_view text) {
    size_ = static_cast<std::uint8_t>(std::min(text.size(), bytes_.size()));
    logcore::detail::copy_bytes(bytes_.data(), text.data(), size_);
  }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 63> bytes_{};
  std::uint8_t size_ = 0;
};

/// Has no destructor, since tensors are still freed while a thread ends.
struct Thread {
  Name outermost;                      // the running operator; empty if there is none
  bool compiling = false;              // in torch.compile, whose operators only trace
  bool faking = false;                 // in an operator on fake tensors
  bool has_ranges = false;             // perhaps; it saves looking for them
  bool checking_values = false;        // the NaN check's own tensors are not the program's
  std::chrono::nanoseconds logging{};  // spent on the records of the running call's children

  bool in_operator() const { return !outermost.view().empty(); }
};

inline constinit thread_local Thread this_thread;

/// An exception of ours must not reach the program.
template <class Work>
void quietly(Work work) noexcept {
  try {
    work();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it costs a record, no more
  }
}

}  // namespace pylog::torch_hook

// One call of an operator, as the log and error messages see it.
#pragma once

#include <logcore/scope.h>
#include <xpurt/tensor.h>

#include "lifetime.h"

namespace xpurt {

inline constexpr const char* kDeviceLabel = "xpu:0";

/// Who does the work, and so the sub-component of OPS.
enum class Library : std::uint8_t { dnnl, sycl };

enum class Kind : std::uint8_t {
  launch,    // returns once its work is queued, so that is all its `dur_us` covers
  inner,     // likewise, but a step of another operator, and so logged at DEBUG
  blocking,  // returns once its work is done
};

/// Names a launch after its operator has returned.
struct Label {
  Library library;
  const char* name;
  std::vector<std::string> inputs;  // left empty while nothing is logged
};

logcore::Channel ops_channel(Library library) noexcept;

class Operator {
 public:
  /// A null input is an optional one that was left out.
  using Inputs = logcore::Span<const Shape*>;

  /// Runs `body(operator)` in a scope. An error gets the name and the inputs in its message.
  template <class Body>
  static auto run(Library library, const char* name, Inputs inputs, const Body& body,
                  Kind kind = Kind::launch) {
    Operator self(library, name, inputs, kind);
    try {
      const DeviceUse use;
      return body(self);
    } catch (const std::exception& error) {
      self.rethrow(error);
    }
  }

  const Label& label() const noexcept { return label_; }
  Inputs inputs() const noexcept { return inputs_; }
  std::vector<std::string> describe_inputs() const;
  /// Adds fields to the operator's record.
  void note(logcore::Span<logcore::Field> fields) noexcept {
    if (scope_.running()) scope_.add(fields);
  }

 private:
  Operator(Library library, const char* name, Inputs inputs, Kind kind);
  [[noreturn]] void rethrow(const std::exception& error);

  Label label_;
  Inputs inputs_;
  logcore::Scope scope_;
};

}  // namespace xpurt

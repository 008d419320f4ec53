// One call of an operator, as the log and error messages see it.
#pragma once

#include <xpurt/logged/label.h>
#include <xpurt/tensor.h>

#include "lifetime.h"

namespace xpurt {

inline constexpr const char* kDeviceLabel = "xpu:0";

/// The label of the calling thread's stream. It is never freed.
const char* current_stream_label() noexcept;

/// Who does the work, and so the sub-component of OPS. `sycl` is kernels and copies, no host tasks.
enum class Library : std::uint8_t { dnnl, sycl, mkl };

enum class Kind : std::uint8_t {
  launch,    // returns once its work is queued, so that is all its `dur_us` covers
  inner,     // likewise, but a step of another operator, and so logged at DEBUG
  blocking,  // returns once its work is done
};

/// An operator's input, borrowed. A null shape is an optional one that was left out.
struct Input {
  /// `type` is any dtype as the log names it, such as "bf16" or "i8".
  Input(const Shape* extents, const char* type = "f32") noexcept : shape(extents), dtype(type) {}
  Input(const Tensor& tensor) noexcept : Input(&tensor.shape(), name_of(tensor.dtype())) {}

  const Shape* shape;
  const char* dtype;
};

class Operator {
 public:
  /// A vector of Input converts.
  using Inputs = logcore::Span<Input>;

  /// Runs `body(operator)` in a scope, holding a DeviceUse. An error gets the name and the inputs
  /// in its message. `name` is copied.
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

  const logged::Label& label() const noexcept { return label_; }
  Library library() const noexcept { return library_; }
  bool wants_device_times() const noexcept { return wants_device_times_; }
  Inputs inputs() const noexcept { return inputs_; }
  logged::InputNames describe_inputs() const;
  /// Throws DTypeError unless every input is float32.
  void require_float32() const;
  /// Adds fields to the operator's record.
  void note(logcore::Span<logcore::Field> fields) noexcept {
    if (scope_.running()) scope_.add(fields);
  }

 private:
  Operator(Library library, const char* name, Inputs inputs, Kind kind);
  void name_inputs(logged::InputNames& names) const;
  [[noreturn]] void rethrow(const std::exception& error);

  Library library_;
  logged::Label label_;
  Inputs inputs_;
  bool wants_device_times_ = false;
  logcore::Scope scope_;
};

}  // namespace xpurt

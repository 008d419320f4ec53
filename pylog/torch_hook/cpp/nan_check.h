// IPEX_LOG_CHECK_NAN: finds the first operator that makes a NaN or an infinity.
#pragma once

#include <ATen/core/function_schema.h>
#include <c10/core/impl/LocalDispatchKeySet.h>
#include <c10/util/ScopeExit.h>
#include <logcore/write.h>

#include <atomic>
#include <cmath>

#include "description.h"
#include "thread.h"

namespace pylog::torch_hook {

/// Whether this thread's stream is recording a CUDA graph. Reading a value would spoil the graph.
inline std::atomic<bool (*)()> cuda_is_capturing{nullptr};

inline bool can_wait_for(const at::Tensor& tensor) {
  const auto is_capturing = cuda_is_capturing.load();
  return !tensor.is_cuda() || (is_capturing != nullptr && !is_capturing());
}

/// Whether its values can be read without side effects: not sparse, wrapped or a subclass.
inline bool is_plain(const at::Tensor& tensor) {
  constexpr c10::DispatchKeySet kWrappers{
      c10::DispatchKey::Python,           c10::DispatchKey::Functionalize,
      c10::DispatchKey::FuncTorchBatched, c10::DispatchKey::FuncTorchGradWrapper,
      c10::DispatchKey::Batched,          c10::DispatchKey::ZeroTensor};
  if (!tensor.defined() || tensor.key_set().has_any(kWrappers)) return false;
  // FSDP frees the storage of tensors that keep their shape.
  return tensor.layout() == c10::kStrided && !tensor.is_nested() && !tensor.is_meta() &&
         tensor.has_storage() && tensor.storage().nbytes() > 0;
}

inline bool all_finite(const at::Tensor& tensor) {
  if (!is_plain(tensor) || !can_wait_for(tensor)) return true;
  const c10::ScalarType type = tensor.scalar_type();
  if (!c10::isComplexType(type) && (!c10::isFloatingType(type) || c10::elementSize(type) == 1)) {
    return true;
  }
  // Out of sight of the profiler, autograd, tracers, dispatch modes and our own memory records.
  const at::DisableRecordFunctionGuard unrecorded;
  const c10::impl::ForceDispatchKeyGuard plain_dispatch(
      c10::default_included_set,
      c10::default_excluded_set | c10::autograd_dispatch_keyset_with_ADInplaceOrView);
  this_thread.checking_values = true;
  const auto done = c10::make_scope_exit([] { this_thread.checking_values = false; });
  return tensor.isfinite().all().item<bool>();
}

/// Numbers count too: `masked_fill(mask, -inf)` makes its infinities on purpose.
inline bool all_finite(const c10::IValue& value) {
  if (value.isTensor()) return all_finite(value.toTensor());
  if (value.isDouble()) return std::isfinite(value.toDouble());
  return !value.isList() || std::ranges::all_of(value.toListRef(), [](const c10::IValue& item) {
    return all_finite(item);
  });
}

class NanCheck {
 public:
  /// Null unless the operator is a suspect: its inputs are finite, and none was found before it.
  static std::unique_ptr<NanCheck> begin(const at::RecordFunction& function,
                                         std::string_view name) {
    if (found_ || !writes_its_outputs(name)) return nullptr;
    const auto inputs = function.inputs();
    const std::vector<bool> unread = unread_arguments(function, name);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (!unread[index] && !all_finite(inputs[index])) return nullptr;
    }
    auto check = std::make_unique<NanCheck>();
    check->fields_.add(Description(function, Description::kWholeStack).fields());
    // The optimizers' foreach and fused operators return nothing, and write to their inputs.
    if (function.num_outputs() == 0) check->written_.assign(inputs.begin(), inputs.end());
    return check;
  }

  void end(const at::RecordFunction& function, const logcore::Channel& channel) const {
    const auto& results = written_.empty() ? function.outputs() : written_;
    const auto finite = [](const c10::IValue& result) { return all_finite(result); };
    if (std::ranges::all_of(results, finite) || !channel.watched() || found_.exchange(true)) return;
    const std::string message = std::string("first NaN or infinity: ") + function.name();
    const std::array own{logcore::field("op", function.name()), logcore::field("nonfinite", true)};
    logcore::Content content(message, own);
    content.bound = &fields_;
    logcore::write(channel, logcore::Level::err, content);
  }

 private:
  /// The others hand out memory as they found it, or fill it later on another thread.
  static bool writes_its_outputs(std::string_view name) {
    constexpr std::array<std::string_view, 7> kOthers{
        "::empty", "::new_empty", "::resize_", "::set_", "::as_strided", "::view", "c10d"};
    return std::ranges::none_of(kOthers, [&](auto part) { return name.find(part) != name.npos; });
  }

  /// What an `out=` tensor, or the target of a copy, held before says nothing.
  static std::vector<bool> unread_arguments(const at::RecordFunction& function,
                                            std::string_view name) {
    std::vector<bool> unread(function.inputs().size());
    const auto schema = function.operator_schema();
    for (std::size_t index = 0; schema && index < unread.size(); ++index) {
      unread[index] =
          schema->arguments().at(index).is_out() || (index == 0 && name == "aten::copy_");
    }
    return unread;
  }

  static inline std::atomic<bool> found_{false};
  logcore::BoundFields fields_;
  std::vector<c10::IValue> written_;
};

}  // namespace pylog::torch_hook

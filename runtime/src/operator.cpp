#include "operator.h"

#include <xpurt/caller.h>
#include <xpurt/memory.h>

#include <stdexcept>

namespace xpurt {
namespace {

using logcore::field;

constexpr std::array kLibraryNames{"dnnl", "sycl", "mkl"};

logcore::Channel ops_channel(Library library) noexcept {
  static std::array<logcore::ChannelCache, kLibraryNames.size()> caches;
  const auto index = static_cast<std::size_t>(library);
  return caches[index].get("OPS", kLibraryNames[index]);
}

}  // namespace

Operator::Operator(Library library, const char* name, Inputs inputs, Kind kind)
    : library_(library),
      label_{kLibraryNames[static_cast<std::size_t>(library)],
             name,
             {},
             kDeviceLabel,
             current_stream_label()},
      inputs_(inputs) {
  const logcore::Channel channel = ops_channel(library);
  if (!channel.watched()) return;
  name_inputs(label_.inputs);
  wants_device_times_ = channel.enabled(logcore::Level::debug);
  logged::begin(scope_, channel, kind == Kind::inner ? logcore::Level::debug : logcore::Level::info,
                label_, kind == Kind::blocking ? "completion" : "launch");
  const std::vector<std::string>* stack = Caller::current_stack();
  if (stack != nullptr && kind != Kind::inner && wants_device_times_) {
    note({field("at", stack->front()), field("stack", *stack)});
  }
}

void Operator::name_inputs(logged::InputNames& names) const {
  for (const auto& [shape, dtype] : inputs_) {
    if (shape != nullptr) names.add(*shape, dtype);
  }
}

logged::InputNames Operator::describe_inputs() const {
  logged::InputNames names;
  name_inputs(names);
  return names;
}

void Operator::require_float32() const {
  for (const Input& input : inputs_) {
    if (std::string_view(input.dtype) != "f32") {
      throw DTypeError("it takes float32; only matmul takes float64");
    }
  }
}

void Operator::rethrow(const std::exception& error) {
  note({field("reason", error.what())});
  const std::string message =
      label_.name + '(' + std::string(describe_inputs().text()) + "): " + error.what();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) throw OutOfMemory(message);
  if (dynamic_cast<const DTypeError*>(&error) != nullptr) throw DTypeError(message);
  if (dynamic_cast<const std::invalid_argument*>(&error) != nullptr) {
    throw std::invalid_argument(message);
  }
  throw std::runtime_error(message);
}

}  // namespace xpurt

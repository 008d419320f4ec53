#include "operator.h"

#include <xpurt/caller.h>
#include <xpurt/memory.h>

#include <stdexcept>

namespace xpurt {

using logcore::field;

logcore::Channel ops_channel(Library library) noexcept {
  static logcore::ChannelCache dnnl;
  static logcore::ChannelCache sycl;
  return library == Library::dnnl ? dnnl.get("OPS", "dnnl") : sycl.get("OPS", "sycl");
}

Operator::Operator(Library library, const char* name, Inputs inputs, Kind kind)
    : label_{library, name, {}}, inputs_(inputs) {
  const logcore::Channel channel = ops_channel(library);
  if (!channel.watched()) return;
  label_.inputs = describe_inputs();
  scope_.begin(channel, kind == Kind::inner ? logcore::Level::debug : logcore::Level::info, name,
               {field("inputs", label_.inputs), field("device", kDeviceLabel),
                field("timed", kind == Kind::blocking ? "completion" : "launch")});
  const std::vector<std::string>* stack = Caller::current_stack();
  if (stack != nullptr && kind != Kind::inner && channel.enabled(logcore::Level::debug)) {
    note({field("at", stack->front()), field("stack", *stack)});
  }
}

std::vector<std::string> Operator::describe_inputs() const {
  std::vector<std::string> described;
  described.reserve(inputs_.size());
  for (const Shape* shape : inputs_) {
    if (shape != nullptr) described.push_back(describe(*shape));
  }
  return described;
}

void Operator::rethrow(const std::exception& error) {
  note({field("reason", error.what())});
  std::string message = std::string(label_.name) + '(';
  for (const std::string& input : describe_inputs()) {
    message += message.back() == '(' ? input : ", " + input;
  }
  message += std::string("): ") + error.what();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) throw OutOfMemory(message);
  if (dynamic_cast<const std::invalid_argument*>(&error) != nullptr) {
    throw std::invalid_argument(message);
  }
  throw std::runtime_error(message);
}

}  // namespace xpurt

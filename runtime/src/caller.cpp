#include <logcore/channel.h>
#include <xpurt/caller.h>

namespace xpurt {
namespace {

thread_local const std::vector<std::string>* current = nullptr;

}  // namespace

Caller::Caller(std::vector<std::string> (*find_stack)()) {
  if (logcore::any_enabled(logcore::Level::debug)) stack_ = find_stack();
  if (!stack_.empty()) current = &stack_;
}

Caller::~Caller() { current = nullptr; }

const std::vector<std::string>* Caller::current_stack() noexcept { return current; }

}  // namespace xpurt

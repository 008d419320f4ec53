// SYCL's calls to its drivers, as the Unified Runtime's tracing layer shows them.
#include <logcore/log.h>
#include <xpurt/logged/label.h>

#include "subscriber.h"

namespace xpurt::subscriber {
namespace {

using Call = xpti::function_with_args_t;
using logcore::field;

thread_local logcore::Scope* running_wait = nullptr;
thread_local logcore::Scope* running_build = nullptr;

template <class Parameters>
const Parameters& parameters_of(const Call& call) {
  return *static_cast<const Parameters*>(call.args_data);
}

ur_result_t result_of(const Call& call) { return *static_cast<const ur_result_t*>(call.ret_data); }

std::string failure_of(const Call& call) {
  return fmt::format("{} failed with Unified Runtime error {}", call.function_name,
                     static_cast<int>(result_of(call)));
}

template <class Parameters>
void end_allocation(const Call& call, const char* kind) {
  const auto& given = parameters_of<Parameters>(call);
  ur_device_handle_t device = nullptr;
  if constexpr (!std::is_same_v<Parameters, ur_usm_host_alloc_params_t>) device = *given.phDevice;
  if (result_of(call) == UR_RESULT_SUCCESS && **given.pppMem != nullptr) {
    on_allocated(**given.pppMem, *given.psize, device, kind);
  } else {
    on_allocation_failed(*given.psize, device, kind, failure_of(call));
  }
}

void begin(logcore::Scope*& running, const logcore::Channel& channel, logcore::Level level,
           const char* name, const Call& call) {
  if (running == nullptr && channel.watched()) {
    running = new logcore::Scope(channel, level, name, {field("call", call.function_name)});
  }
}

void end(logcore::Scope*& running, const Call& call) {
  if (running != nullptr && result_of(call) != UR_RESULT_SUCCESS) {
    running->add({field("reason", failure_of(call))});
    running->fail();
  }
  delete std::exchange(running, nullptr);
}

void end_build(const Call& call) {
  // SYCL tries the newer call first, and goes on to the older.
  if (call.function_id == UR_FUNCTION_PROGRAM_BUILD_EXP &&
      result_of(call) == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
    return;
  }
  end(running_build, call);
  if (result_of(call) != UR_RESULT_SUCCESS) fail_running_task(failure_of(call));
}

}  // namespace

void on_call_begin(const Call& call) {
  switch (call.function_id) {
    case UR_FUNCTION_USM_FREE:  // now, since afterwards another thread may be given the address
      return on_freeing(*parameters_of<ur_usm_free_params_t>(call).ppMem);
    case UR_FUNCTION_EVENT_WAIT:
    case UR_FUNCTION_QUEUE_FINISH:
      return begin(running_wait, logged::sycl_channel(), logcore::Level::debug, "wait", call);
    case UR_FUNCTION_PROGRAM_BUILD:
    case UR_FUNCTION_PROGRAM_BUILD_EXP:
      return begin(running_build, logcore::channel("RUNTIME", "sycl"), logcore::Level::info,
                   "build", call);
    default:
      return;
  }
}

void on_call_end(const Call& call) {
  if (call.ret_data == nullptr) return;
  switch (call.function_id) {
    case UR_FUNCTION_USM_DEVICE_ALLOC:
      return end_allocation<ur_usm_device_alloc_params_t>(call, "device");
    case UR_FUNCTION_USM_SHARED_ALLOC:
      return end_allocation<ur_usm_shared_alloc_params_t>(call, "shared");
    case UR_FUNCTION_USM_HOST_ALLOC:
      return end_allocation<ur_usm_host_alloc_params_t>(call, "host");
    case UR_FUNCTION_EVENT_WAIT:
    case UR_FUNCTION_QUEUE_FINISH:
      return end(running_wait, call);
    case UR_FUNCTION_PROGRAM_BUILD:
    case UR_FUNCTION_PROGRAM_BUILD_EXP:
      return end_build(call);
    default:
      if (result_of(call) != UR_RESULT_SUCCESS &&
          std::string_view(call.function_name).rfind("urEnqueue", 0) == 0) {
        fail_running_task(failure_of(call));
      }
  }
}

}  // namespace xpurt::subscriber

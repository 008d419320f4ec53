// SYCL's calls to its drivers, as the Unified Runtime's tracing layer shows them.
#include <logcore/log.h>
#include <xpurt/logged/label.h>

#include <chrono>

#include "subscriber.h"

namespace xpurt::subscriber {
namespace {

using Call = xpti::function_with_args_t;
using logcore::field;

thread_local logcore::Scope* running_wait = nullptr;
thread_local std::chrono::steady_clock::time_point build_start;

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

void begin_wait(const Call& call) {
  const logcore::Channel channel = logged::sycl_channel();
  if (!channel.watched() || running_wait != nullptr) return;
  running_wait = new logcore::Scope(channel, logcore::Level::debug, "wait",
                                    {field("call", call.function_name)});
}

void end_wait(const Call& call) {
  if (running_wait != nullptr && result_of(call) != UR_RESULT_SUCCESS) {
    running_wait->add({field("reason", failure_of(call))});
    running_wait->fail();
  }
  delete std::exchange(running_wait, nullptr);
}

void end_build(const Call& call) {
  // SYCL tries the newer call first, and then the older.
  if (result_of(call) == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) return;
  if (result_of(call) == UR_RESULT_SUCCESS) {
    IPEX_INFO_LOG("RUNTIME", "sycl", "build",
                  field("build_us", std::chrono::steady_clock::now() - build_start));
  } else {
    IPEX_ERR_LOG("RUNTIME", "sycl", "build", field("reason", failure_of(call)));
    fail_running_task(failure_of(call));
  }
}

}  // namespace

void on_call_begin(const Call& call) {
  switch (call.function_id) {
    case UR_FUNCTION_USM_FREE:  // now, since afterwards another thread may be given the address
      return on_freeing(*parameters_of<ur_usm_free_params_t>(call).ppMem);
    case UR_FUNCTION_EVENT_WAIT:
    case UR_FUNCTION_QUEUE_FINISH:
      return begin_wait(call);
    case UR_FUNCTION_PROGRAM_BUILD:
    case UR_FUNCTION_PROGRAM_BUILD_EXP:
      build_start = std::chrono::steady_clock::now();
      return;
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
      return end_wait(call);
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

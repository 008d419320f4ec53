// What XPTI looks for in a subscriber.
#define XPTI_CALLBACK_API_EXPORTS
#include <cerrno>

#include "subscriber.h"

namespace {

using namespace xpurt::subscriber;

/// The program must see neither an exception nor another errno.
template <auto Handler>
void notify(std::uint16_t /*type*/, Event* /*parent*/, Event* event, std::uint64_t /*instance*/,
            const void* data) noexcept {
  const int earlier = errno;
  try {
    if constexpr (std::is_invocable_v<decltype(Handler), Event*>) {
      if (event != nullptr) Handler(event);
    } else {
      if (data != nullptr) Handler(*static_cast<const xpti::function_with_args_t*>(data));
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): out of memory, so there is no record either
  }
  errno = earlier;
}

}  // namespace

XPTI_CALLBACK_API void xptiTraceInit(unsigned int /*major*/, unsigned int /*minor*/,
                                     const char* /*version*/, const char* stream_name) {
  const auto listen = [&](std::uint16_t type, xpti::tracepoint_callback_api_t callback) {
    xptiRegisterCallback(xptiRegisterStream(stream_name), type, callback);
  };
  // Waits are taken from the driver's calls, as SYCL's own reports of them point at freed events.
  if (std::string_view(stream_name) == "sycl") {
    listen(xpti::trace_queue_create, notify<on_queue_created>);
    listen(xpti::trace_queue_destroy, notify<on_queue_destroyed>);
    listen(xpti::trace_task_begin, notify<on_task_begin>);
    listen(xpti::trace_task_end, notify<on_task_end>);
  } else if (std::string_view(stream_name) == "ur.call") {
    listen(xpti::trace_function_with_args_begin, notify<on_call_begin>);
    listen(xpti::trace_function_with_args_end, notify<on_call_end>);
  }
}

XPTI_CALLBACK_API void xptiTraceFinish(const char* /*stream_name*/) {}

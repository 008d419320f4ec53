// An XPTI subscriber. SYCL loads it into an unmodified program and tells it what it does.
//
// Calls come on any thread and until late in exit, so nothing here is ever destroyed.
#pragma once

#include <unified-runtime/ur_api.h>
#include <xpti/xpti_trace_framework.h>

#include <cstdint>
#include <string>

namespace xpurt::subscriber {

using Event = xpti::trace_event_data_t;

// metadata.cpp

/// Empty, or 0, if the event has no such entry.
std::string text_of(Event* event, std::string_view key);
std::uint64_t number_of(Event* event, std::string_view key);
/// `sycl:0`, `sycl:1`, ... in order of first use, for a driver's handle; `sycl:host` for none.
std::string device_label(std::uint64_t handle);

// tasks.cpp

void on_queue_created(Event* event);
void on_queue_destroyed(Event* event);
void on_task_begin(Event* event);
void on_task_end(Event* event);
/// SYCL does not end a task that it fails to queue.
void fail_running_task(const std::string& reason);

// driver_calls.cpp

void on_call_begin(const xpti::function_with_args_t& call);
void on_call_end(const xpti::function_with_args_t& call);

// memory.cpp

void on_allocated(const void* address, std::size_t bytes, ur_device_handle_t device,
                  const char* kind);
void on_allocation_failed(std::size_t bytes, ur_device_handle_t device, const char* kind,
                          const std::string& reason);
void on_freeing(const void* address);

}  // namespace xpurt::subscriber

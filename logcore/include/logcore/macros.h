// The logging macros.
//
// The format is a {fmt} literal, checked when compiled; `logcore::field(name, value)` may follow
// its arguments. Nothing is evaluated for a record that is filtered out, and no call throws.
#pragma once

#include <logcore/detail/gate_macros.h>

/// Calls below this level, 0 (TRACE) to 5 (CRITICAL), compile to nothing.
#ifndef LOGCORE_MIN_LEVEL
#define LOGCORE_MIN_LEVEL 0
#endif

/// (component, sub, format, args...)
#define IPEX_TRACE_LOG(...) LOGCORE_LOG(LOGCORE_LEVEL_TRACE, __VA_ARGS__)
#define IPEX_DEBUG_LOG(...) LOGCORE_LOG(LOGCORE_LEVEL_DEBUG, __VA_ARGS__)
#define IPEX_INFO_LOG(...) LOGCORE_LOG(LOGCORE_LEVEL_INFO, __VA_ARGS__)
#define IPEX_WARN_LOG(...) LOGCORE_LOG(LOGCORE_LEVEL_WARN, __VA_ARGS__)
#define IPEX_ERR_LOG(...) LOGCORE_LOG(LOGCORE_LEVEL_ERR, __VA_ARGS__)
#define IPEX_CRITICAL_LOG(...) LOGCORE_LOG(LOGCORE_LEVEL_CRITICAL, __VA_ARGS__)
#define IPEX_ERROR_LOG IPEX_ERR_LOG
#define IPEX_FATAL_LOG IPEX_CRITICAL_LOG

/// (WARN, component, sub, format, args...): writes the first selected call only.
#define IPEX_LOG_ONCE(level, ...) \
  LOGCORE_LOG_WHEN(logcore_calls == 0, LOGCORE_LEVEL_##level, __VA_ARGS__)

/// (INFO, n, component, sub, format, args...): writes the first selected call and every n-th after.
#define IPEX_LOG_EVERY_N(level, n, ...) \
  LOGCORE_LOG_WHEN(::logcore::detail::is_nth(logcore_calls, n), LOGCORE_LEVEL_##level, __VA_ARGS__)

/// (INFO, component, sub, name, fields...): a logcore::Scope until the end of the block.
#define IPEX_SCOPE(level, ...) \
  LOGCORE_SCOPE(LOGCORE_NUMBERED(logcore_scope_, __LINE__), LOGCORE_LEVEL_##level, __VA_ARGS__)

/// (component, sub, event_id, step_id, format, args...): holds a step until the event's END.
#define IPEX_EVENT_LOG(component, sub, id, step, ...) \
  LOGCORE_IF_ENABLED(                                 \
      LOGCORE_LEVEL_CRITICAL, component, sub,         \
      ::logcore::event_log(logcore_channel, id, step, LOGCORE_CONTENT(__VA_ARGS__)))

/// (component, sub, event_id, step_id, format, args...): writes the event's steps at this level.
#define IPEX_TRACE_EVENT_END(...) LOGCORE_EVENT_END(LOGCORE_LEVEL_TRACE, __VA_ARGS__)
#define IPEX_DEBUG_EVENT_END(...) LOGCORE_EVENT_END(LOGCORE_LEVEL_DEBUG, __VA_ARGS__)
#define IPEX_INFO_EVENT_END(...) LOGCORE_EVENT_END(LOGCORE_LEVEL_INFO, __VA_ARGS__)
#define IPEX_WARN_EVENT_END(...) LOGCORE_EVENT_END(LOGCORE_LEVEL_WARN, __VA_ARGS__)
#define IPEX_ERR_EVENT_END(...) LOGCORE_EVENT_END(LOGCORE_LEVEL_ERR, __VA_ARGS__)
#define IPEX_CRITICAL_EVENT_END(...) LOGCORE_EVENT_END(LOGCORE_LEVEL_CRITICAL, __VA_ARGS__)
#define IPEX_ERROR_EVENT_END IPEX_ERR_EVENT_END
#define IPEX_FATAL_EVENT_END IPEX_CRITICAL_EVENT_END

/// (event, step_id, format, args...): a formatted step of a logcore::Event.
#define IPEX_EVENT_STEP(event, step_id, ...)                                     \
  do {                                                                           \
    if (::logcore::Event& logcore_event = event; logcore_event.wants_steps()) {  \
      static ::logcore::detail::Site logcore_site;                               \
      LOGCORE_GUARDED(logcore_event.step(step_id, LOGCORE_CONTENT(__VA_ARGS__))) \
    } else {                                                                     \
      logcore_event.step({});                                                    \
    }                                                                            \
  } while (false)

// What the IPEX_ macros are made of.
#pragma once

#include <logcore/detail/call.h>
#include <logcore/event.h>
#include <logcore/write.h>

// Level words are pasted onto this prefix at once, since programs define DEBUG and ERROR.
#define LOGCORE_LEVEL_TRACE ::logcore::Level::trace
#define LOGCORE_LEVEL_DEBUG ::logcore::Level::debug
#define LOGCORE_LEVEL_INFO ::logcore::Level::info
#define LOGCORE_LEVEL_WARN ::logcore::Level::warn
#define LOGCORE_LEVEL_ERR ::logcore::Level::err
#define LOGCORE_LEVEL_ERROR ::logcore::Level::err
#define LOGCORE_LEVEL_CRITICAL ::logcore::Level::critical
#define LOGCORE_LEVEL_FATAL ::logcore::Level::critical

#define LOGCORE_COMPILED(level) (static_cast<int>(level) >= LOGCORE_MIN_LEVEL)
#define LOGCORE_FIRST(first, ...) first
#define LOGCORE_PASTE(left, right) left##right
#define LOGCORE_NUMBERED(name, number) LOGCORE_PASTE(name, number)

// A const array may change between calls, so its type alone does not prove a literal.
#define LOGCORE_IS_LITERAL(text) \
  (#text[0] == '"' && ::std::is_array_v<::std::remove_reference_t<decltype(text)>>)

#define LOGCORE_MAY_BE_ENABLED(level, component) \
  ::logcore::detail::may_be_enabled<::logcore::detail::component_quoted(#component)>(level)

#ifdef __cpp_exceptions
#define LOGCORE_GUARDED(...)                                   \
  try {                                                        \
    __VA_ARGS__;                                               \
  } catch (...) {                                              \
    ::logcore::detail::report_failed_call(__FILE__, __LINE__); \
  }
#else
#define LOGCORE_GUARDED(...) __VA_ARGS__;
#endif

// Runs the statement, with logcore_site and logcore_channel in scope, if `level` is selected.
#define LOGCORE_IF_ENABLED(level, component, sub, ...)                                          \
  do {                                                                                          \
    if (LOGCORE_COMPILED(level) &&                                                              \
        __builtin_expect(LOGCORE_MAY_BE_ENABLED(level, component), 0)) {                        \
      static ::logcore::detail::Site logcore_site;                                              \
      LOGCORE_GUARDED(const auto& logcore_component = component; const auto& logcore_sub = sub; \
                      const ::logcore::Channel logcore_channel =                                \
                          LOGCORE_IS_LITERAL(component) && LOGCORE_IS_LITERAL(sub)              \
                              ? logcore_site.channel.get(logcore_component, logcore_sub)        \
                              : ::logcore::channel(logcore_component, logcore_sub);             \
                      if (logcore_channel.enabled(level)) { __VA_ARGS__; })                     \
    }                                                                                           \
  } while (false)

#define LOGCORE_CONTENT(...)                                                                    \
  ::logcore::detail::make_call(logcore_site.plan, FMT_STRING(LOGCORE_FIRST(__VA_ARGS__, none)), \
                               __VA_ARGS__)

#define LOGCORE_WRITE(level, ...) \
  ::logcore::write(logcore_channel, level, LOGCORE_CONTENT(__VA_ARGS__))

#define LOGCORE_LOG(level, component, sub, ...) \
  LOGCORE_IF_ENABLED(level, component, sub, LOGCORE_WRITE(level, __VA_ARGS__))

// `due` is a condition on logcore_calls, the number of selected calls before this one.
#define LOGCORE_LOG_WHEN(due, level, component, sub, ...)                                   \
  LOGCORE_IF_ENABLED(                                                                       \
      level, component, sub, static ::std::atomic<::std::uint64_t> logcore_counter{0};      \
      const auto logcore_calls = logcore_counter.fetch_add(1, ::std::memory_order_relaxed); \
      if (due) LOGCORE_WRITE(level, __VA_ARGS__))

// An END whose level is filtered out must still free the id.
#define LOGCORE_EVENT_END(level, component, sub, id, step, ...)                               \
  LOGCORE_IF_ENABLED(                                                                         \
      LOGCORE_LEVEL_CRITICAL, component, sub,                                                 \
      if (LOGCORE_COMPILED(level) && logcore_channel.enabled(level)) {                        \
        ::logcore::event_end(logcore_channel, level, id, step, LOGCORE_CONTENT(__VA_ARGS__)); \
      } else { ::logcore::event_end(logcore_channel, ::logcore::Level::disabled, id, {}, {}); })

#define LOGCORE_SCOPE(scope, level, component, sub, ...)                                        \
  ::logcore::Scope scope;                                                                       \
  if (LOGCORE_COMPILED(level))                                                                  \
  LOGCORE_IF_ENABLED((level) > LOGCORE_LEVEL_ERR ? (level) : LOGCORE_LEVEL_ERR, component, sub, \
                     ::logcore::detail::begin_scope(scope, logcore_channel, level, __VA_ARGS__))

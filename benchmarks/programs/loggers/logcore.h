// Each header here sets one logger up to write the same columns, behind the same few names.
#pragma once

#include <logcore/log.h>

#include <string>

#define LOG(...) IPEX_INFO_LOG("OPS", "conv", __VA_ARGS__)
#define LOG_STOPPED(...) IPEX_DEBUG_LOG("OPS", "conv", __VA_ARGS__)
#define LOG_ELSEWHERE(...) IPEX_INFO_LOG("MEMORY", "", __VA_ARGS__)
#define LOG_ALLOCATION(size, device, live)                                      \
  LOG("alloc", logcore::field("bytes", size), logcore::field("device", device), \
      logcore::field("live", live))

/// `mode` is `file`, `sync` or `console`.
inline void open_log(const std::string& mode, const std::string& path, int /*process*/) {
  logcore::configure({{"level", "INFO"},
                      {"component", "OPS;RUNTIME"},
                      {"output", mode == "console" ? "" : path.c_str()},
                      {"sync", mode == "sync" ? "1" : "0"}});
}

inline void flush_log() { logcore::flush(); }

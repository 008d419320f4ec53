#pragma once

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "peer.h"

inline std::shared_ptr<spdlog::logger> peer;

#define LOG(...) SPDLOG_LOGGER_INFO(peer, __VA_ARGS__)
#define LOG_STOPPED(...) peer->debug(__VA_ARGS__)

inline void open_log(const std::string& mode, const std::string& path, int process) {
  peer = mode == "console" ? spdlog::stderr_logger_mt(kName)
                           : spdlog::rotating_logger_mt(kName, own_path(path, process), kRotateSize,
                                                        kRotateCount);
  peer->set_pattern("%Y-%m-%dT%H:%M:%S.%f%z\t%l\t%n\t%P:%t\t%v");
  if (mode == "sync") peer->flush_on(spdlog::level::trace);
}

inline void flush_log() { peer->flush(); }

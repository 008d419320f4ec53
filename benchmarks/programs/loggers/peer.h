// What the peers have in common: our default limits, and fields written out in the format.
#pragma once

#include <string>

constexpr const char* kName = "OPS/conv";
constexpr std::size_t kRotateSize = std::size_t{10} << 20;
constexpr int kRotateCount = 9;

// A peer has no components: it stops a part of the program by the level of its logger.
#define LOG_ELSEWHERE LOG_STOPPED
#define LOG_ALLOCATION(size, device, live) \
  LOG("alloc\t{{\"bytes\":{},\"device\":\"{}\",\"live\":{}}}", size, device, live)

/// Processes cannot share a peer's rotating file.
inline std::string own_path(const std::string& path, int process) {
  return path + std::to_string(process) + ".log";
}

#include "os/procfs.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <optional>

#include "os/descriptor.h"

namespace logcore {
namespace {

std::optional<std::string> read_whole(const std::string& path) {
  const Descriptor file = Descriptor::open(path, O_RDONLY);
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = ::read(file.number(), chunk.data(), chunk.size())) > 0;) {
    text.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return text;
}

}  // namespace

bool is_stopped(int thread) {
  const std::string status = read_whole("/proc/" + std::to_string(thread) + "/stat").value_or("");
  const std::size_t state = status.rfind(") ");  // the name before it may hold anything
  return state != std::string::npos && (status[state + 2] == 'T' || status[state + 2] == 't');
}

bool has_mapped(int pid, std::string_view file_name) {
  if (pid <= 0 || (::kill(pid, 0) != 0 && errno == ESRCH)) return false;
  // A thread that has ended shows no mappings, and that may be the main one.
  std::error_code error;
  std::filesystem::directory_iterator thread("/proc/" + std::to_string(pid) + "/task", error);
  for (; !error && thread != end(thread); thread.increment(error)) {
    const auto maps = read_whole(thread->path() / "maps");
    if (!maps && errno == EACCES) return true;
    if (maps && !maps->empty()) return maps->find(file_name) != std::string::npos;
  }
  return error && ::kill(pid, 0) == 0;
}

}  // namespace logcore

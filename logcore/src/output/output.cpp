#include "output/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "os/folder.h"
#include "output/file_output.h"
#include "output/stream_output.h"

namespace logcore {
namespace {

/// Opening such a path anew would not share the file position with the host's own writes.
std::optional<int> host_descriptor(std::string_view path) {
  if (path.empty() || path == "/dev/stderr") return STDERR_FILENO;
  if (path == "/dev/stdout") return STDOUT_FILENO;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!path.starts_with(folder)) continue;
    const std::int64_t number = to_integer(path.substr(folder.size())).value_or(-1);
    if (number >= 0 && number <= INT32_MAX) return static_cast<int>(number);
  }
  return std::nullopt;
}

[[noreturn]] void refuse(const std::string& path, int error) {
  errno = error;
  throw_errno("cannot log to '" + path + "'");
}

void refuse_folder(const std::string& path) {
  std::error_code error;
  if (path.ends_with('/') || std::filesystem::is_directory(path, error)) refuse(path, EISDIR);
}

}  // namespace

void Output::publish(const Settings& settings, std::string_view startup_lines) {
  Board& shown = board();
  shown.rank = settings.rank;
  shown.level = settings.level;
  shown.style = settings.format.style;
  shown.stall_time = settings.stall_time;
  shown.filter.assign(settings.filter_text);
  shown.pattern.assign(settings.format.pattern);
  shown.startup.assign(
      startup_lines.substr(0, whole_lines(startup_lines.substr(0, shown.startup.bytes.size()))));
  note_time(system_now());
}

void Output::note_time(const Instant& now) {
  board().utc_offset = utc_offset(now.wall / kSecond);
  membership_.journal().header().seen_alive(now);
}

std::shared_ptr<Output> open_output(const Destination& destination, bool look_for_orphans) {
  const std::string& path = destination.path;
  if (const auto descriptor = host_descriptor(path)) {
    check_openable(path);
    return std::make_shared<StreamOutput>(*descriptor, Descriptor(), destination);
  }
  refuse_folder(path);
  if (std::error_code error; std::filesystem::is_other(path, error)) {  // a pipe or a device
    Descriptor stream = open_stream(path);
    if (!stream) refuse(path, errno);
    const int number = stream.number();
    return std::make_shared<StreamOutput>(number, std::move(stream), destination);
  }
  if (!open_log(real_log_path(path))) refuse(path, errno);
  return std::make_shared<FileOutput>(real_log_path(path), destination, look_for_orphans);
}

void check_openable(const std::string& path) {
  if (path.empty()) return;
  if (const auto descriptor = host_descriptor(path)) {
    if (::fcntl(*descriptor, F_GETFD) < 0) refuse(path, errno);
    return;
  }
  refuse_folder(path);
  if (::access(path.c_str(), W_OK) == 0) return;
  if (errno != ENOENT) refuse(path, errno);
  // Only a trial tells: access() lets root write anywhere, even in /proc.
  std::filesystem::path folder = folder_of(real_log_path(path));
  while (::access(folder.c_str(), F_OK) != 0 && folder != "/") folder = folder.parent_path();
  std::string trial = folder / ".ipex-log-XXXXXX";
  if (::mkdtemp(trial.data()) == nullptr) refuse(path, errno);
  ::rmdir(trial.c_str());
}

}  // namespace logcore

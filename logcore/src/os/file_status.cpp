#include "os/file_status.h"

#include <fcntl.h>
#include <sys/sysmacros.h>

namespace logcore {
namespace {

// Not stat: once a file's times have been asked for, Linux 6.13 and later store an exact time with
// the next write, which more than doubles its cost.
std::optional<FileStatus> ask_for_status(int start, const char* path, int flags) {
  constexpr unsigned kWanted = STATX_INO | STATX_SIZE | STATX_NLINK | STATX_UID | STATX_TYPE;
  struct statx found{};
  if (::statx(start, path, flags, kWanted, &found) != 0) return std::nullopt;
  const FileId id{makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_ino};
  return FileStatus{id, found.stx_size, found.stx_nlink, found.stx_uid, found.stx_mode};
}

}  // namespace

std::optional<FileStatus> FileStatus::of(int descriptor) {
  return ask_for_status(descriptor, "", AT_EMPTY_PATH);
}

std::optional<FileStatus> FileStatus::at(const std::string& path) {
  return ask_for_status(AT_FDCWD, path.c_str(), 0);
}

bool FileId::is_at(const std::string& path) const {
  const auto status = FileStatus::at(path);
  return status && status->id == *this;
}

}  // namespace logcore

// What the system says of a file, but for its times.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

namespace logcore {

struct FileId {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  bool is_at(const std::string& path) const;
  bool operator==(const FileId&) const = default;
};

struct FileStatus {
  FileId id;
  std::uint64_t size;
  std::uint32_t links;
  uid_t owner;
  mode_t mode;

  /// These are empty, with errno set, on failure.
  static std::optional<FileStatus> of(int descriptor);
  static std::optional<FileStatus> at(const std::string& path);
};

}  // namespace logcore

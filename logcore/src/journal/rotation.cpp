#include "journal/rotation.h"

#include <spdlog/sinks/rotating_file_sink.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>

#include "os/folder.h"

namespace logcore {
namespace {

constexpr int kPieceDigits = 5;

std::string rotated_name(const std::string& path, std::int64_t age) {
  return spdlog::sinks::rotating_file_sink_st::calc_filename(path, static_cast<std::size_t>(age));
}

/// Where the answer is no, errno tells a missing file from a failed call.
bool exists(const std::string& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

/// Compressed pieces count too, so that their numbers are not used again.
bool find_next_piece(const std::string& stem, const std::string& extension, std::uint64_t& next) {
  const std::string prefix = file_name_of(stem) + ".";
  std::uint64_t last = 0;
  const bool listed = for_each_name(folder_of(stem), [&](std::string_view name) {
    if (!name.starts_with(prefix)) return;
    name.remove_prefix(prefix.size());
    std::uint32_t number = 0;
    const char* end = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
    const auto digits = static_cast<std::size_t>(end - name.data());
    if (digits >= kPieceDigits && name.substr(digits).starts_with(extension)) {
      last = std::max<std::uint64_t>(last, number);
    }
  });
  if (listed) next = last + 1;
  return listed;
}

}  // namespace

bool rotate(const std::string& path, std::int64_t count) {
  if (count == 0) return ::unlink(path.c_str()) == 0;
  // Shift only as far as the first gap. A rotation that was cut short left one, and going past it
  // would delete a second file.
  std::int64_t gap = 1;
  while (gap < count && exists(rotated_name(path, gap))) ++gap;
  if (gap < count && errno != ENOENT) return false;
  // Renaming over a file makes ext4 write the new one out first.
  if (gap == count) ::unlink(rotated_name(path, gap).c_str());
  for (; gap > 0; --gap) {
    if (::rename(rotated_name(path, gap - 1).c_str(), rotated_name(path, gap).c_str()) != 0) {
      return false;
    }
  }
  return true;
}

bool split(const std::string& path, std::uint64_t& next_piece) {
  const auto [stem, extension] = spdlog::details::file_helper::split_by_extension(path);
  if (next_piece == 0 && !find_next_piece(stem, extension, next_piece)) return false;
  std::string piece;
  while (exists(piece = fmt::format("{}.{:0{}}{}", stem, next_piece, kPieceDigits, extension))) {
    ++next_piece;
  }
  if (errno != ENOENT || ::rename(path.c_str(), piece.c_str()) != 0) return false;
  ++next_piece;
  return true;
}

}  // namespace logcore

#include "journal/log_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "os/folder.h"

namespace logcore {

Descriptor open_log(const std::string& path) {
  constexpr mode_t kAsUmaskAllows = 0666;
  const auto open = [&] {
    return Descriptor::open(path, O_RDWR | O_APPEND | O_CREAT, kAsUmaskAllows);
  };
  Descriptor file = open();
  if (file || errno != ENOENT) return file;
  std::error_code error;
  std::filesystem::create_directories(folder_of(path), error);
  errno = error.value();
  return error ? Descriptor() : open();
}

bool LogFile::acquire() {
  // Whoever had the lock before us may have moved the file, any number of times.
  constexpr int kMostMoves = 100;
  std::optional<FileStatus> status;
  if (!file_.intact()) file_ = open_log(path_);
  for (int moves = 0; file_ && moves < kMostMoves; ++moves) {
    lock();
    status = FileStatus::at(path_);
    if (status && status->id == file_.id()) break;
    Descriptor successor = open_log(path_);
    if (!successor || successor.id() == file_.id()) {
      // A file that was moved aside is better than none, unless it was deleted or a later one has
      // been written since.
      const bool is_latest = successor || file_.id() == header_.known_file;
      status = file_.status();
      if (!is_latest || !status || status->links == 0) close();
      break;
    }
    release();
    file_ = std::move(successor);
  }
  size_ = status ? status->size : 0;
  acquired_ = static_cast<bool>(file_);
  return acquired_;
}

bool LogFile::resume() {
  size_ = header_.known_size;
  acquired_ = resumed_ = file_ && file_.id() == header_.known_file;
  return acquired_;
}

// The lock only keeps other journals from passing the size limit or rotating twice, so no record
// waits long for it.
void LogFile::lock() {
  int error = 0;
  retry_for(lock_was_refused_ ? 0 : kSecond, [&] {
    error = ::flock(file_.number(), LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    return error != EWOULDBLOCK;
  });
  lock_was_refused_ = error != 0;
  if (lock_was_refused_) header_.note(Trouble::lock, error);
}

void LogFile::release() {
  acquired_ = false;
  if (std::exchange(resumed_, false)) return;
  const int error = errno;
  if (file_ && ::flock(file_.number(), LOCK_UN) != 0 && !lock_was_refused_) close();
  errno = error;
}

void LogFile::close() {
  file_.close();
  acquired_ = resumed_ = false;
}

std::size_t LogFile::append(std::string_view bytes) {
  // Only a resumed file is sure to be on a file system that takes an offset.
  const auto offset = resumed_ ? std::optional(static_cast<off_t>(size_)) : std::nullopt;
  const std::size_t written = write_all(file_.number(), bytes, offset);
  size_ += written;
  return written;
}

bool LogFile::truncate(std::uint64_t size) {
  if (::ftruncate(file_.number(), static_cast<off_t>(size)) != 0) return false;
  size_ = size;
  return true;
}

bool LogFile::ends_mid_line() const {
  std::string last;
  return size_ > 0 && read_at(file_.number(), size_ - 1, 1, last) && !last.empty() && last != "\n";
}

}  // namespace logcore

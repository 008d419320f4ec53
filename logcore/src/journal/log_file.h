// The live log file, which other hosts, logrotate and the user may also touch.
#pragma once

#include "journal/layout.h"

namespace logcore {

/// Opens the file for appending, making it and its folders if needed. Empty, with errno set, on
/// failure.
Descriptor open_log(const std::string& path);

/// Call inside a Discreet. A method that returns false has set errno.
class LogFile {
 public:
  LogFile(std::string path, Header& header) : path_(std::move(path)), header_(header) {}

  /// Opens and locks the file that has the path now, and reads its size.
  bool acquire();
  /// Prepares an acquired file for `resume`. False if it cannot be.
  bool prepare_to_resume() { return !lock_was_refused_ && file_.move_high(); }
  /// Acquires the file with no system call and no lock, trusting that it is as the journal left it.
  bool resume();
  void release();
  /// Leaves the lock alone, which in a forked child is the parent's.
  void close();
  bool acquired() const { return acquired_; }

  const std::string& path() const { return path_; }
  const FileId& id() const { return file_.id(); }
  std::uint64_t size() const { return size_; }

  /// Returns how much was written.
  std::size_t append(std::string_view bytes);
  bool truncate(std::uint64_t size);
  bool ends_mid_line() const;
  bool is_as_last_written() const {
    return header_.known_file == id() && header_.known_size == size_;
  }

 private:
  void lock();

  std::string path_;
  Header& header_;
  Descriptor file_;
  std::uint64_t size_ = 0;
  bool acquired_ = false;
  bool resumed_ = false;
  bool lock_was_refused_ = false;
};

}  // namespace logcore

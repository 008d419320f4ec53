// File descriptors in a process that may close them, or reuse their numbers, at any time.
#pragma once

#include <string_view>

#include "os/file_status.h"

namespace logcore {

class Descriptor {
 public:
  Descriptor() = default;
  /// Takes over a descriptor that nobody else uses. Empty, with errno set, on failure.
  explicit Descriptor(int number);
  /// Close-on-exec. Empty, with errno set, on failure.
  static Descriptor open(const std::string& path, int flags, mode_t mode = 0);

  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  const FileId& id() const { return id_; }
  /// Empty if the number no longer means what we opened.
  std::optional<FileStatus> status() const;
  bool intact() const { return status().has_value(); }
  /// Takes a number that a host which closes its descriptors would be slow to use again. Call it
  /// only if this is intact.
  bool move_high();
  /// Leaves the number alone if it has become someone else's.
  void close();

 private:
  int number_ = -1;
  int mark_ = 0;
  FileId id_;
};

/// Returns how much was written; errno says why that is not all. Call it inside a Discreet.
/// Naming the `offset` spares the kernel a lock on the file's position. Linux appends all the same
/// to a file that was opened for it.
std::size_t write_all(int descriptor, std::string_view bytes, std::optional<off_t> offset = {});

/// Reads up to `size` bytes, fewer at the end of the file. False on an error.
bool read_at(int descriptor, std::uint64_t offset, std::size_t size, std::string& bytes);

[[noreturn]] void throw_errno(const std::string& what);

}  // namespace logcore

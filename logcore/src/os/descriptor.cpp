#include "os/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <system_error>
#include <utility>

#include "os/guards.h"

namespace logcore {

Descriptor::Descriptor(int number) {
  if (number >= 0 && number <= STDERR_FILENO) {  // the host's printf must not land in our file
    const int low = std::exchange(number, ::fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    ::close(low);
  }
  if (number < 0) return;
  const auto status = FileStatus::of(number);
  if (!status) {
    const int error = errno;
    ::close(number);
    errno = error;
    return;
  }
  // The host may open the very same file under this number, so the inode is no proof. The signal
  // for O_ASYNC, which we never ask for, is a label that stays with our open file.
  static std::atomic<unsigned> opened{0};
  constexpr unsigned kSignals = 64;
  if (::fcntl(number, F_GETSIG) == 0) {  // the writer's journal keeps the mark its starter knows
    ::fcntl(number, F_SETSIG, static_cast<int>((opened++ % kSignals) + 1));
  }
  mark_ = ::fcntl(number, F_GETSIG);
  number_ = number;
  id_ = status->id;
}

Descriptor Descriptor::open(const std::string& path, int flags, mode_t mode) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode));
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  close();
  number_ = std::exchange(other.number_, -1);
  mark_ = other.mark_;
  id_ = other.id_;
  return *this;
}

std::optional<FileStatus> Descriptor::status() const {
  if (number_ < 0 || ::fcntl(number_, F_GETSIG) != mark_) return std::nullopt;
  const auto found = FileStatus::of(number_);
  return found && found->id == id_ ? found : std::nullopt;
}

bool Descriptor::move_high() {
  constexpr int kHigh = 63;  // the last in a process's first table, which is slow to enlarge
  if (number_ >= kHigh) return true;
  const int high = ::fcntl(number_, F_DUPFD_CLOEXEC, kHigh);
  if (high >= 0) ::close(std::exchange(number_, high));
  return high >= 0;
}

void Descriptor::close() {
  const int error = errno;
  if (intact()) ::close(number_);
  number_ = -1;
  errno = error;
}

std::size_t write_all(int descriptor, std::string_view bytes, std::optional<off_t> offset) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const std::string_view rest = bytes.substr(done);
    const ssize_t count =
        offset ? ::pwrite(descriptor, rest.data(), rest.size(), *offset + static_cast<off_t>(done))
               : ::write(descriptor, rest.data(), rest.size());
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (count < 0 && errno == EAGAIN) {  // someone made our stderr non-blocking
      pollfd writable{descriptor, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (count == 0 || errno != EINTR) {
      Discreet::swallow_write_signal(errno);
      break;
    }
  }
  return done;
}

bool read_at(int descriptor, std::uint64_t offset, std::size_t size, std::string& bytes) {
  bytes.resize(size);
  const ssize_t count = ::pread(descriptor, bytes.data(), size, static_cast<off_t>(offset));
  bytes.resize(count < 0 ? 0 : static_cast<std::size_t>(count));
  return count >= 0;
}

void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace logcore

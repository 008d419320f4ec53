// Preloaded into a program and its writer, makes their calls on the log and its folder fail.
//
// FAULT_COUNTER  a file in the log's folder that counts those calls, across processes
// FAULT_AT       the number of the call to hit; the first is 1
// FAULT_CALL     count only calls of this name
// FAULT_KIND     once, forever (every later call of that name too), kill, or stop
// FAULT_IN       count only the calls of programs whose name ends so
// FAULT_WHILE    a file: while it exists, writes fail as on a full disk
// FAULT_NFS      the log's folder claims to be on NFS
// FAULT_CLOCK    a file: while it exists, the wall clock is an hour behind
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

#define REAL(name) reinterpret_cast<decltype(&name)>(::dlsym(RTLD_NEXT, #name))

namespace {

struct Counter {
  std::atomic<long> calls;
  std::atomic<std::size_t> broken_call;
};

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool flag_exists(const char* name) { return ::access(setting(name).data(), F_OK) == 0; }

Counter& counter() {
  static void* memory = [] {
    const int file = REAL(open)(setting("FAULT_COUNTER").data(), O_RDWR);
    void* mapped = ::mmap(nullptr, sizeof(Counter), PROT_WRITE, MAP_SHARED, file, 0);
    ::close(file);
    return mapped;
  }();
  return *static_cast<Counter*>(memory);
}

bool is_log(std::string_view path) {
  const std::string_view counter = setting("FAULT_COUNTER");
  const std::string_view folder = counter.substr(0, counter.rfind('/') + 1);
  return path.starts_with(folder) && (path == folder || path.ends_with(".log"));
}

std::string path_of(int file) {
  std::string path(4096, '\0');
  const auto size =
      ::readlink(("/proc/self/fd/" + std::to_string(file)).c_str(), path.data(), path.size());
  return path.substr(0, size > 0 ? static_cast<std::size_t>(size) : 0);
}

bool is_hit(std::string_view call, std::string_view path) {
  const bool counted = is_log(path) &&
                       (setting("FAULT_CALL").empty() || setting("FAULT_CALL") == call) &&
                       std::string_view(program_invocation_name).ends_with(setting("FAULT_IN"));
  if (!counted) return false;
  const std::size_t name = std::hash<std::string_view>()(call);
  if (++counter().calls != std::strtol(setting("FAULT_AT").data(), nullptr, 10)) {
    return counter().broken_call == name;
  }
  if (setting("FAULT_KIND") == "forever") counter().broken_call = name;
  return true;
}

/// Whether the call is to fail.
bool strike() {
  if (setting("FAULT_KIND") == "kill") std::raise(SIGKILL);
  if (setting("FAULT_KIND") == "stop") return std::raise(SIGSTOP) != 0;
  errno = EIO;
  return true;
}

bool fails(std::string_view call, std::string_view path) { return is_hit(call, path) && strike(); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
extern "C" {

int open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return fails("open", path) ? -1 : REAL(open)(path, flags, mode);
}

// A write that is hit gets part of the way first, as one does when the disk fills or a kill comes.
ssize_t write(int file, const void* bytes, size_t size) {
  static thread_local bool was_cut = false;
  const std::string path = path_of(file);
  const bool full = is_log(path) && flag_exists("FAULT_WHILE");
  if (!was_cut && !full && !is_hit("write", path)) return REAL(write)(file, bytes, size);
  was_cut = !was_cut && !full && size > 1;
  if (was_cut) return REAL(write)(file, bytes, size / 2);
  if (!full && !strike()) return REAL(write)(file, bytes, size);
  errno = ENOSPC;
  return -1;
}

// The log is opened for appending, so the offset changes nothing.
ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  return is_log(path_of(file)) ? write(file, bytes, size) : REAL(pwrite)(file, bytes, size, offset);
}
ssize_t pread(int file, void* bytes, size_t size, off_t offset) {
  return fails("pread", path_of(file)) ? -1 : REAL(pread)(file, bytes, size, offset);
}
int flock(int file, int operation) {
  return fails("flock", path_of(file)) ? -1 : REAL(flock)(file, operation);
}
int ftruncate(int file, off_t size) {
  return fails("ftruncate", path_of(file)) ? -1 : REAL(ftruncate)(file, size);
}
int statx(int start, const char* path, int flags, unsigned wanted, struct statx* status) {
  const bool failed = *path == '\0' ? fails("fstat", path_of(start)) : fails("stat", path);
  return failed ? -1 : REAL(statx)(start, path, flags, wanted, status);
}
int lstat(const char* path, struct stat* status) {
  return fails("lstat", path) ? -1 : REAL(lstat)(path, status);
}
int rename(const char* from, const char* to) {
  return fails("rename", from) ? -1 : REAL(rename)(from, to);
}
int unlink(const char* path) { return fails("unlink", path) ? -1 : REAL(unlink)(path); }
DIR* opendir(const char* path) { return fails("opendir", path) ? nullptr : REAL(opendir)(path); }

int statfs(const char* path, struct statfs* system) {
  const int result = REAL(statfs)(path, system);
  if (!setting("FAULT_NFS").empty() && is_log(path)) system->f_type = NFS_SUPER_MAGIC;
  return result;
}

int clock_gettime(clockid_t clock, timespec* time) {
  const auto result = static_cast<int>(::syscall(SYS_clock_gettime, clock, time));
  if (clock == CLOCK_REALTIME && flag_exists("FAULT_CLOCK")) time->tv_sec -= 3600;
  return result;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

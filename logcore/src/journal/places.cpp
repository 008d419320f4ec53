#include "journal/places.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "journal/layout.h"
#include "os/folder.h"
#include "text/numbers.h"

namespace logcore {
namespace {

constexpr std::string_view kSuffix = ".journal";
constexpr std::size_t kDigestSize = 16;

/// FNV-1a. Unlike std::hash, it is the same in every build that must find the journal.
std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

/// Elsewhere a mapped file can raise SIGBUS: when a server goes away, or a copy-on-write disk
/// fills.
bool is_safe_to_map(const std::string& folder) {
  constexpr std::array<unsigned long, 5> kSafe{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                               TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};
  struct statfs system{};
  return ::statfs(folder.c_str(), &system) == 0 &&
         std::ranges::count(kSafe, static_cast<unsigned long>(system.f_type)) > 0;
}

std::string own_key() {
  std::string boot;
  const Descriptor boot_id = Descriptor::open("/proc/sys/kernel/random/boot_id", O_RDONLY);
  read_at(boot_id.number(), 0, 64, boot);
  struct stat pid_namespace{};
  ::stat("/proc/self/ns/pid", &pid_namespace);
  return fmt::format("{} {} {} {}", boot, pid_namespace.st_ino, ::geteuid(), kJournalVersion);
}

}  // namespace

std::string real_log_path(const std::string& path) {
  constexpr int kMostLinks = 16;
  std::error_code error;
  std::filesystem::path real = path;
  // weakly_canonical leaves a link whose target is not there yet.
  for (int links = 0; links < kMostLinks && std::filesystem::is_symlink(real, error); ++links) {
    real = real.parent_path() / std::filesystem::read_symlink(real, error);
  }
  real = std::filesystem::weakly_canonical(real, error);
  return error ? path : real.string();
}

std::vector<JournalPlace> JournalPlace::of(const std::string& log_path) {
  constexpr std::size_t kLongestName = 200;
  const std::string name = file_name_of(log_path);
  const bool usable = name.size() <= kLongestName && is_plain(name);
  std::vector<JournalPlace> places;
  places.push_back({folder_of(log_path), "." + (usable ? name : digest(name)) + ".", false});
  // Not $TMPDIR: every process of the host must come to the same folder.
  for (const std::string_view parent : {"/tmp", "/dev/shm"}) {
    places.push_back(
        {fmt::format("{}/ipex-log-{}/", parent, ::geteuid()), digest(log_path) + ".", true});
  }
  return places;
}

bool JournalPlace::is_ours() const {
  struct stat status{};
  const std::string folder = folder_.substr(0, folder_.size() - 1);  // a slash would follow a link
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == ::geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

bool JournalPlace::prepare() const {
  if (private_) ::mkdir(folder_.c_str(), S_IRWXU);
  return (!private_ || is_ours()) && is_safe_to_map(folder_);
}

std::string JournalPlace::own_journal() const {
  return fmt::format("{}{}{}{}", folder_, prefix_, digest(own_key()), kSuffix);
}

std::string JournalPlace::unused_journal() const {
  const std::string key = fmt::format("{} {} {}", own_key(), ::getpid(), monotonic_now());
  return fmt::format("{}{}{}{}", folder_, prefix_, digest(key), kSuffix);
}

std::vector<std::string> JournalPlace::journals() const {
  std::vector<std::string> paths;
  if (private_ && !is_ours()) return paths;
  for_each_name(folder_, [&](std::string_view name) {
    if (name.size() == prefix_.size() + kDigestSize + kSuffix.size() && name.starts_with(prefix_) &&
        name.ends_with(kSuffix)) {
      paths.push_back(folder_ + std::string(name));
    }
  });
  return paths;
}

}  // namespace logcore

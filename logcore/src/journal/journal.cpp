#include "journal/journal.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/folder.h"
#include "os/guards.h"

namespace logcore {
namespace {

constexpr const char* kMemoryName = "ipex-log-watch";
constexpr std::string_view kOwnDescriptors = "/proc/self/fd/";

/// Touching a mapped page that the disk has no room for raises SIGBUS, so take the room first.
bool allocate(const Descriptor& file, std::uint64_t offset, std::size_t size) {
  if (::fallocate(file.number(), 0, static_cast<off_t>(offset), static_cast<off_t>(size)) == 0) {
    return true;
  }
  Discreet::swallow_write_signal(errno);
  return false;
}

}  // namespace

Nanos this_image() {
  static const Nanos first_asked = monotonic_now();
  return first_asked;
}

Journal::Contents Journal::contents_of(const Descriptor& file) {
  constexpr std::size_t kVersionAt = offsetof(Header, version);
  std::string start;
  if (!read_at(file.number(), 0, offsetof(Header, slots), start))
    throw_errno("cannot read the journal");
  const bool no_version = start.find_first_not_of('\0', kVersionAt) >= offsetof(Header, ring_mutex);
  const bool no_records =
      start.find_first_not_of('\0', offsetof(Header, head)) >= offsetof(Header, tail);
  const std::string_view magic = std::string_view(start).substr(0, kJournalMagic.size());
  const bool ours = magic == std::string_view(kJournalMagic.data(), kJournalMagic.size());
  const bool blank = magic.find_first_not_of('\0') == std::string_view::npos;
  if ((ours || blank) && no_version && no_records) return Contents::unfinished;
  const bool readable =
      ours && start.size() == offsetof(Header, slots) &&
      std::memcmp(&start[kVersionAt], &kJournalVersion, sizeof kJournalVersion) == 0;
  return readable ? Contents::readable : Contents::unreadable;
}

Journal::Journal() : memory_(Mapping::anonymous(kHeaderSize)) { initialise_mutexes(); }

Journal::Journal(Descriptor file, std::string path, Access access)
    : file_(std::move(file)), path_(std::move(path)), access_(access) {
  const auto status = file_.status();
  if (!status) throw_errno("cannot open the journal");
  if (status->size < board_offset(0)) {
    // A journal that was cut short reads as zeros from there on, which recovery skips.
    if (access == Access::copy || !allocate(file_, 0, board_offset(0))) {
      throw_errno("cannot make room for the journal");
    }
  }
  memory_ = Mapping::with_repeated_end(file_.number(), board_offset(0), kRingSize, access);
}

Journal Journal::create(Descriptor file, std::string path) {
  Journal journal(std::move(file), std::move(path));
  journal.initialise_mutexes();
  journal.header().magic = kJournalMagic;
  journal.header().version = kJournalVersion;
  return journal;
}

Journal Journal::in_memory() {
  Descriptor file(::memfd_create(kMemoryName, MFD_CLOEXEC));
  // Its ring is never used, so it need not be allocated.
  if (!file || ::ftruncate(file.number(), board_offset(0)) != 0) {
    Discreet::swallow_write_signal(errno);
    throw_errno("cannot make a journal in memory");
  }
  std::string path = std::string(kOwnDescriptors) + std::to_string(file.number());
  return create(std::move(file), std::move(path));
}

bool Journal::is_in_memory() const { return path_.starts_with(kOwnDescriptors); }

std::string Journal::mapped_name() const {
  return is_in_memory() ? kMemoryName : file_name_of(path_);
}

Descriptor Journal::reopen() const {
  Descriptor again = Descriptor::open(path_, O_RDWR | O_NONBLOCK);
  return again && again.id() == file_.id() ? std::move(again) : Descriptor();
}

void Journal::initialise_mutexes() const {
  header().ring_mutex.initialise();
  header().drain_mutex.initialise();
}

bool Journal::allocate_board(int slot) const {
  return allocate(file_, board_offset(slot), kBoardSize);
}

Mapping Journal::map_board(int slot) const {
  const auto status = file_.status();
  if (!status || status->size < board_offset(slot + 1)) return {};
  return Mapping::of_file(file_.number(), board_offset(slot), kBoardSize, access_);
}

std::string Journal::startup_lines(int slot) const {
  static_assert(offsetof(Board, startup) == 0);
  std::string bytes;
  if (!file_.intact() ||
      !read_at(file_.number(), board_offset(slot), sizeof(StartupLines), bytes) ||
      bytes.size() < sizeof(StartupLines)) {
    return {};
  }
  return std::string(reinterpret_cast<const StartupLines*>(bytes.data())->view());
}

void Journal::disown_earlier_images() const {
  for (int index = 0; index < header().slot_count(); ++index) {
    Slot& slot = header().slot(index);
    const bool ours = slot.state.load().phase == Slot::Phase::live && slot.pid == ::getpid();
    if (ours && slot.image != this_image()) slot.image = 0;
  }
}

void Journal::retire_if_done() const {
  for (int slot = 0; slot < header().slot_count(); ++slot) {
    if (header().slot(slot).state.load().phase != Slot::Phase::free) return;
  }
  if (!drained()) return;
  if (!is_in_memory() && file_.id().is_at(path_)) ::unlink(path_.c_str());
  header().retired = 1;
}

}  // namespace logcore

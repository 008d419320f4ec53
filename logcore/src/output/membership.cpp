#include "output/membership.h"

#include <fcntl.h>
#include <unistd.h>

#include "aftermath/recovery.h"
#include "os/guards.h"

namespace logcore {

using Phase = Slot::Phase;

Membership::Membership() : board_(Mapping::anonymous(kBoardSize)) {}

Membership::Membership(Journal journal, Descriptor locks)
    : journal_(std::move(journal)), locks_(std::move(locks)) {
  if (!kProducersLock.try_shared(locks_.number())) throw_errno("cannot lock the journal");
  kWriterLock.release(locks_.number());
  journal_.disown_earlier_images();
  for (int slot = 0; slot < kSlotCount && !claim(slot); ++slot) {
  }
  if (!board_) board_ = Mapping::anonymous(kBoardSize);
  journal_.header().doorbell.ring();
}

Membership Membership::of_log(const std::string& log_path) {
  std::system_error failure(ENOTSUP, std::generic_category(), "no local folder for the journal");
  for (const JournalPlace& place : JournalPlace::of(log_path)) {
    try {
      if (place.prepare()) return join(place, log_path);
    } catch (const std::system_error& error) {
      failure = error;
    }
  }
  throw failure;
}

Membership Membership::in_memory() {
  Journal journal = Journal::in_memory();
  Descriptor locks = journal.reopen();
  return {std::move(journal), std::move(locks)};
}

Membership Membership::join(const JournalPlace& place, const std::string& log_path) {
  constexpr Nanos kPatience = 5 * kSecond;  // for another process to make, recover or remove it
  const std::string path = place.own_journal();
  for (Backoff backoff; backoff.pause(kPatience);) {
    Descriptor locks = open_journal(path, O_RDWR | O_CREAT);
    if (!locks) throw_errno("cannot open " + path);
    const bool alone = kWholeJournalLock.try_exclusive(locks.number());
    if (!alone && errno != EAGAIN) throw_errno("cannot lock " + path);
    if ((!alone && !kProducersLock.try_shared(locks.number())) || !locks.id().is_at(path)) continue;

    const Journal::Contents contents = Journal::contents_of(locks);
    if (alone && contents == Journal::Contents::unfinished) {
      try {
        return {Journal::create(open_journal(path, O_RDWR), path), std::move(locks)};
      } catch (const std::system_error&) {
        ::unlink(path.c_str());
        throw;
      }
    }
    if (alone && recover(locks, path, place, log_path)) continue;
    if (contents == Journal::Contents::readable) {
      return {Journal(open_journal(path, O_RDWR), path), std::move(locks)};
    }
  }
  errno = ETIMEDOUT;
  throw_errno("cannot join " + path);
}

/// Returns false if another slot is worth trying.
bool Membership::claim(int slot) {
  Header& header = journal_.header();
  Slot& entry = header.slot(slot);
  Slot::State state = entry.state;
  if (state.phase != Phase::free || !slot_lock(slot).try_exclusive(locks_.number())) return false;
  // The lock comes first, or the writer would take the slot for a dead process's.
  const std::uint32_t owner = state.owner + 1;
  for (int used = header.slots_used; used <= slot;)
    header.slots_used.compare_exchange_weak(used, slot + 1);
  if (!entry.state.compare_exchange_strong(state, {owner, Phase::claimed})) {
    slot_lock(slot).release(locks_.number());
    return false;
  }
  if (journal_.allocate_board(slot)) board_ = journal_.map_board(slot);
  if (!board_) {
    entry.state = {owner, Phase::free};
    slot_lock(slot).release(locks_.number());
    return true;
  }
  board().startup.size = 0;
  board().lanes_used = 0;
  board().events.entries_used = 0;
  entry.pid = ::getpid();
  entry.image = this_image();
  entry.reported = 0;
  entry.state = {owner, Phase::live};
  slot_ = slot;
  return true;
}

bool Membership::intact() const {
  if (!journal_.has_file()) return true;
  const auto status = locks_.status();
  return journal_.file().intact() && status && (journal_.is_in_memory() || status->links > 0);
}

void Membership::leave() {
  if (!journal_.has_file()) return;
  const NoFork no_fork;
  Header& header = journal_.header();
  if (has_slot()) {
    board_.detach();
    Slot& entry = header.slot(slot_);
    entry.state = {entry.state.load().owner, Phase::free};
  }
  locks_.close();
  // Let go before asking, or two who leave together would each see the other.
  const Descriptor last = journal_.reopen();
  if (last && kProducersLock.try_exclusive(last.number())) journal_.retire_if_done();
  header.doorbell.ring();
}

}  // namespace logcore

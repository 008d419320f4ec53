// logcore-writer LOG JOURNAL CONSOLE: drains one journal and watches its producers. The library
// starts it; see output/writer_launch.h.
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <span>

#include "aftermath/deaths.h"
#include "console.h"
#include "death_watch.h"
#include "output/writer_launch.h"
#include "stall_watch.h"

namespace logcore {
namespace {

/// How often an idle writer looks for stalls.
constexpr Nanos kTick = 200 * kMillisecond;

void leave_the_host() {
  // A scheduler sends these to every process of a job. We must outlive the others to report them.
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ}) {
    std::signal(signal, SIG_IGN);
  }
  sigset_t none{};
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  // Waking then takes no core from the host in mid-work: we run when one of its threads pauses, or
  // at the end of its time slice.
  const sched_param no_priority{};
  if (::sched_getscheduler(0) == SCHED_OTHER) ::sched_setscheduler(0, SCHED_BATCH, &no_priority);
  ::closefrom(kWriterJournalDescriptor + 1);
  if (::chdir("/") != 0) throw_errno("cannot leave the host's directory");
}

/// True if no producer is left, and then none can join until this process ends.
bool is_deserted(const Journal& journal, const DeathWatch& deaths) {
  return !deaths.anyone_alive() && kProducersLock.try_exclusive(journal.file().number());
}

void serve(const Journal& journal, const std::string& log_path, const std::string& console_link) {
  Header& header = journal.header();
  Drain drain(journal, log_path, true);
  DeathWatch deaths(drain);
  StallWatch stalls(drain);
  Nanos next_tick = 0;
  while (true) {
    const std::uint32_t rings = header.doorbell.rings();
    const bool retired = header.retired != 0;
    const bool busy = !journal.drained();
    if (busy && !drain.is_failing()) drain.flush();

    const Instant now = system_now();
    if (now.monotonic >= next_tick || deaths.has_news() || retired) {
      next_tick = now.monotonic + kTick;
      header.seen_alive(now);
      follow_console(console_link);
      stalls.look(now);
      deaths.look(now);
      if (retired) return;
      if (is_deserted(journal, deaths)) {
        drain.flush();
        bury_the_dead(drain, now);
        return journal.retire_if_done();
      }
    }
    // Say so one nap before sleeping: a producer that missed the flag has committed by then.
    const bool sleep = !busy && header.writer_asleep.exchange(1) != 0;
    if (busy) header.writer_asleep = 0;
    header.doorbell.wait(rings, sleep ? next_tick - now.monotonic : kWriterNap);
  }
}

}  // namespace
}  // namespace logcore

int main(int count, char** words) {
  using namespace logcore;
  const std::span arguments(words, static_cast<std::size_t>(count));
  try {
    if (arguments.size() != 4) throw std::runtime_error("only the logcore library starts this");
    leave_the_host();
    const Journal journal(Descriptor(kWriterJournalDescriptor), arguments[2]);
    if (journal.header().version != kJournalVersion) throw std::runtime_error("wrong version");
    if (const pid_t child = ::fork(); child != 0) ::_exit(child < 0 ? 1 : 0);
    serve(journal, arguments[1], arguments[3]);
    ::_exit(0);  // threads may still be waiting for locks
  } catch (const std::exception& error) {
    fmt::print(stderr, "logcore-writer: {}\n", error.what());
    ::_exit(1);
  }
}

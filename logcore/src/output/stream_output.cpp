#include "output/stream_output.h"

#include <fcntl.h>

#include "os/guards.h"
#include "text/terminal.h"
#include "text/warning.h"

namespace logcore {
namespace {

void warn_unwatched(const std::string& reason) {
  static std::atomic_flag warned;
  if (!warned.test_and_set()) warn("stalls and deaths will not be reported: " + reason);
}

Membership membership_for(const Destination& destination) {
  try {
    if (destination.watched && !destination.sync && !destination.exiting)
      return Membership::in_memory();
  } catch (const std::system_error& error) {
    warn_unwatched(error.what());
  }
  return {};
}

}  // namespace

Descriptor open_stream(const std::string& path) {
  Descriptor stream;
  retry_for(kSecond, [&] {
    stream = Descriptor::open(path, O_WRONLY | O_APPEND | O_NONBLOCK);
    return stream || errno != ENXIO;
  });
  return stream;
}

StreamOutput::StreamOutput(int descriptor, Descriptor owned, const Destination& destination)
    : Output(membership_for(destination)),
      descriptor_(descriptor),
      owned_(std::move(owned)),
      terminal_(is_terminal(descriptor)),
      watched_(membership().has_slot()) {
  const NoFork no_fork;
  keep_watched();
}

Delivery StreamOutput::write(std::string_view lines, bool interrupting) {
  const Discreet discreet(Discreet::Block::write_signals);
  std::unique_lock lock(mutex_, std::defer_lock);
  if (!interrupting) lock.lock();
  if (owned_ && !owned_.intact()) return Delivery::dropped;
  return write_all(descriptor_, lines) == lines.size() ? Delivery::at_once : Delivery::dropped;
}

Format StreamOutput::format_for(const Settings& settings) const {
  return terminal_ ? terminal_format(settings.format) : settings.format;
}

void StreamOutput::close() {
  const NoFork no_fork;
  watched_ = false;
  Output::close();
}

void StreamOutput::abandon() {
  Output::abandon();
  owned_.close();
}

Output::Condition StreamOutput::check(const Instant& now) {
  const NoFork no_fork;
  if ((owned_ && !owned_.intact()) || (watched_ && !membership().intact()))
    return Condition::broken;
  note_time(now);
  keep_watched();
  const bool terminal = is_terminal(descriptor_);
  return terminal_.exchange(terminal) == terminal ? Condition::good : Condition::format_changed;
}

void StreamOutput::keep_watched() {
  if (!watched_ || membership().has_writer()) return;
  const std::string link = owned_ ? "" : fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor_);
  if (const int error = start_writer(membership().journal(), {"", descriptor_, link}); error != 0) {
    watched_ = false;
    warn_unwatched("cannot start logcore-writer: " + std::generic_category().message(error));
  }
}

}  // namespace logcore

#include "output/shared_limits.h"

#include <unistd.h>

namespace logcore {
namespace {

bool is_live_producer(Header& header, std::int64_t pid) {
  for (int index = 0; index < header.slot_count(); ++index) {
    const Slot& slot = header.slot(index);
    if (slot.state.load().phase == Slot::Phase::live && slot.pid == pid) return true;
  }
  return false;
}

void share(Header& header, Limit& limit, const Settings& settings, Key key, std::int64_t value) {
  const bool ours = limit.given_by == ::getpid();
  if (settings.given(key).empty()) {
    if (ours) limit = {};
    return;
  }
  if (!ours && limit.value_or(value) != value && is_live_producer(header, limit.given_by)) {
    header.note(Trouble::sizes, EINVAL);
  }
  if (settings.given_at(key) > limit.given_at) {
    limit = {value, ~value, settings.given_at(key), ::getpid()};
  }
}

}  // namespace

void share_limits(Header& header, const Settings& settings) {
  share(header, header.rotate_size, settings, Key::rotate_size, settings.rotate_size);
  share(header, header.split_size, settings, Key::split_size, settings.split_size);
  share(header, header.rotate_count, settings, Key::rotate_count, settings.rotate_count);
}

}  // namespace logcore

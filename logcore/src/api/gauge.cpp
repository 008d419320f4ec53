#include <logcore/gauge.h>

#include "process/visit.h"

namespace logcore {

namespace {

[[gnu::noinline]] void refresh_output() { const Visit visit; }

}  // namespace

Gauge::Gauge(Text name) noexcept {
  guarded([&] {
    const Process::Lock process;
    Gauges& gauges = Process::gauges();
    for (std::uint32_t index = 0; index < gauges.size(); ++index) {
      auto& known = gauges[index].name;
      if (known.view().empty() && name.size() <= known.bytes.size()) known.assign(name);
      if (known.view() != name) continue;
      index_ = index;
      if (const auto output = process->output()) process->show_gauges(output->board());
      return;
    }
  });
}

void Gauge::set(std::int64_t value) const noexcept {
  if (index_ >= Process::gauges().size()) return;
  Process::gauges()[index_].set(value);
  if (!any_enabled(Level::err)) return;
  guarded([&] {
    if (!Presence::is_current(this_thread_state().output_serial)) [[unlikely]]
      refresh_output();
    const Presence presence;
    if (const auto& output = presence.thread().output) output->board().gauges[index_].set(value);
  });
}

}  // namespace logcore

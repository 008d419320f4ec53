#include <logcore/detail/call.h>
#include <logcore/sink.h>
#include <logcore/write.h>

#include "os/folder.h"
#include "process/visit.h"
#include "text/message.h"
#include "text/names.h"

namespace logcore {
namespace {

constexpr std::array<KnownField, 4> kAllocationFields{{{"bytes", Value::Kind::integer},
                                                       {"ptr", Value::Kind::pointer},
                                                       {"device", Value::Kind::text},
                                                       {"live", Value::Kind::integer}}};

[[gnu::always_inline]] inline void write_record(const Channel& channel, Level level,
                                                const Content& content, MembersWriter members) {
  Visit visit;
  if (!visit) return;
  std::string_view inherited = visit.context();
  InlineBuffer<512> joined;
  if (content.bound != nullptr) {
    joined.append(inherited);
    joined.append(content.bound->packed());
    inherited = joined.view();
  }
  visit.write(
      {visit.now().wall, level, *ChannelOrigin(channel), content, inherited, false, members});
}

}  // namespace

Verdict detail::judge(Text component, Text sub) noexcept {
  Verdict verdict{0, component_named(component).value_or(Component::other), Verdict::kOff, 0};
  guarded([&] {
    const Presence presence;
    ThreadState& thread = presence.thread();
    if (!Presence::is_current(thread.settings_serial) &&
        !(presence.interrupting() && thread.settings)) {
      Process::Lock()->refresh_settings(thread);
    }
    verdict.serial = thread.settings_serial;
    verdict.threshold =
        thread.settings->filter.threshold(*ChannelOrigin(verdict.component, component, sub));
  });
  return verdict;
}

void write(const Channel& channel, Level level, const Content& content) noexcept {
  if (!channel.enabled(level)) return;
  guarded([&] { write_record(channel, level, *SafeContent(content), append_members); });
}

void write_allocation(const Channel& channel, Text what, const Allocation& allocation) noexcept {
  if (!channel.enabled(Level::info)) return;
  const auto fields = known_fields<kAllocationFields>(allocation.bytes, allocation.address,
                                                      allocation.device, allocation.live);
  guarded([&] {
    write_record(channel, Level::info, {what, fields}, append_known_members<kAllocationFields>);
  });
}

void detail::report_failed_call(Text file, int line) {
  const std::string reason = describe_exception();
  guarded([&] {
    const std::string place = fmt::format("{}:{}", file_name_of(std::string(file)), line);
    write(channel("APP"), Level::err,
          {"the arguments of a log call threw", {field("at", place), field("error", reason)}});
  });
}

void announce(Text sub, Text message, Span<Field> fields) noexcept {
  guarded([&] { Process::Lock()->announce(sub, message, fields); });
}

void flush() noexcept {
  guarded([] {
    // A sink may run under a lock that must not be held when taking the process's.
    if (in_sink()) return this_thread_state().output->flush();
    const std::shared_ptr<Output> output = Process::Lock()->output();
    if (!output) return;
    Visit visit;  // its check replaces a writer that has died
    output->flush();
    visit.tell_losses();
    if (visit) visit.thread().output->flush();
  });
}

Stats stats() noexcept {
  Stats counts{};
  guarded([&] { counts = Process::Lock()->threads.stats(); });
  return counts;
}

bool writes_may_block() noexcept { return Process::writes_may_block(); }

void set_context_provider(const BoundFields* (*provider)() noexcept) noexcept {
  Presence::context_provider = provider;
}

}  // namespace logcore

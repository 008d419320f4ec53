#include "process/startup_records.h"

#include <unistd.h>

#include <utility>

#include "settings/path.h"
#include "text/json.h"
#include "text/names.h"

namespace logcore {

void StartupRecords::set(std::string_view sub, std::string_view message, Span<Field> fields) {
  constexpr std::size_t kMostKept = 64;
  InlineBuffer<512> packed;
  pack_fields(packed, fields);
  const auto old = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.sub == sub && entry.message == message; });
  if (old != entries_.end() && old->fields == packed.view()) return;
  const Entry entry{
      std::string(sub), std::string(message), std::string(packed.view()), 0, ::gettid(), false};
  if (old != entries_.end()) {
    *old = entry;
  } else if (entries_.size() < kMostKept) {
    entries_.push_back(entry);
  } else {
    entries_.back() = entry;
  }
}

void StartupRecords::describe(const Settings& settings, const Destination& destination) {
  const std::string& format = settings.given(Key::format);
  set("settings", "settings",
      {field("version", LOGCORE_VERSION), field("host", expand_placeholders("{host}", 0)),
       field("level", name_of(settings.level)), field("component", settings.filter_text),
       field("output", destination.path), field("format", format.empty() ? "text" : format.c_str()),
       field("rotate_size", in_megabytes(settings.rotate_size)),
       field("split_size", in_megabytes(settings.split_size)),
       field("rotate_count", settings.rotate_count),
       field("stall_seconds", static_cast<double>(settings.stall_time) / kSecond),
       field("sync", settings.sync)});
  std::ranges::stable_partition(entries_,
                                [](const Entry& entry) { return entry.sub == "settings"; });
}

void StartupRecords::mark_unwritten() {
  for (Entry& entry : entries_) entry.written = false;
}

void StartupRecords::write_to(Output& output, const Settings& settings, Stats& counts) {
  const Format format = output.format_for(settings);
  const auto line_of = [&](const Entry& entry, Span<Field> more) {
    const Content content(entry.message, more);
    return Encoder(format, {settings.rank, ::getpid(), entry.thread})
        .encode({entry.time,
                 Level::info,
                 {Component::runtime, entry.sub},
                 content,
                 entry.fields,
                 true});
  };
  std::vector<std::string> fresh;
  std::string repeats;
  for (Entry& entry : entries_) {
    if (!settings.filter.takes({Component::runtime, entry.sub}, Level::info)) continue;
    if (!std::exchange(entry.written, true)) {
      entry.time = system_now().wall;
      fresh.push_back(line_of(entry, {}));
    }
    repeats += line_of(entry, {field("repeated", true)});
  }
  output.publish(settings, repeats);
  for (const std::string& line : fresh) {
    ++(output.write(line, false) == Delivery::dropped ? counts.dropped : counts.written);
  }
}

}  // namespace logcore

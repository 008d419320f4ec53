#include "process/process.h"

#include <unistd.h>

#include <utility>

#include "inflight/report.h"
#include "settings/path.h"
#include "text/warning.h"

namespace logcore {

// The gate starts open, so that a call which comes before ours gets as far as reading the settings.
std::atomic<int> detail::lowest_threshold{0};
std::array<std::atomic<int>, kComponentNames.size()> detail::component_thresholds{};
std::atomic<std::uint32_t> detail::settings_serial{1};

ReentrantMutex& Process::mutex() {
  static constinit ReentrantMutex mutex;
  return mutex;
}

Process& Process::instance() {
  static Process* process =
      nullptr;  // guarded by the mutex, which unlike a static's guard survives fork
  if (process == nullptr) process = new Process();
  return *process;
}

Process::Process()
    : settings_(std::make_shared<Settings>(Settings::from_environment())), pid_(::getpid()) {
  event_store_ = new EventStore();
  publish();
}

void Process::configure(Span<Setting> changes) {
  auto next = std::make_shared<Settings>(settings_->with(changes));
  const Destination destination = destination_for(*next);
  const bool names_path =
      std::ranges::any_of(changes, [](const Setting& change) { return change.name == "output"; });

  // What can fail comes first.
  std::shared_ptr<Output> output = next->active() ? output_ : nullptr;
  if (!next->active()) {
    if (names_path) check_openable(destination.path);
  } else if (names_path && (!output_ || destination != destination_ || !failed_path_.empty())) {
    output = open_output(destination, true);
    failed_path_.clear();
  } else if (!output_ || destination != destination_) {
    output = open_or_fall_back(destination);
  }
  settings_ = std::move(next);
  switch_to(std::move(output), destination);
  forget_unselected_events();
  // Other threads take their running scopes along when they next log. This one may not do so soon.
  if (ThreadState* thread = known_thread_state; thread != nullptr && !thread->busy) {
    refresh_output(*thread);
  }
}

void Process::announce(Text sub, Text message, Span<Field> fields) {
  startup_.set(sub, message, fields);
  if (!settings_->filter.takes({Component::runtime, sub}, Level::info)) return;
  open_if_needed();
  if (output_) startup_.write_to(*output_, *settings_, threads.other_counts());
}

Destination Process::destination_for(const Settings& settings) const {
  return {expand_placeholders(settings.given(Key::output), settings.rank), settings.sync, watched_,
          exiting_};
}

std::shared_ptr<Output> Process::open_or_fall_back(const Destination& destination) {
  try {
    auto output = open_output(destination, !inherited_ || destination.path != destination_.path);
    failed_path_.clear();
    return output;
  } catch (const std::system_error& error) {
    if (std::exchange(failed_path_, destination.path) != destination.path) {
      warn(fmt::format(
          "IPEX_LOG_OUTPUT: {}; it must name a file that can be written; logging to stderr",
          error.what()));
    }
    Destination console = destination;
    console.path.clear();
    return open_output(console, false);
  }
}

void Process::open_if_needed() {
  if (output_ || !settings_->active()) return;
  // A forked worker often learns its rank only after the fork.
  settings_ = std::make_shared<Settings>(settings_->with({}));
  const Destination destination = destination_for(*settings_);
  switch_to(settings_->active() ? open_or_fall_back(destination) : nullptr, destination);
}

void Process::switch_to(std::shared_ptr<Output> output, const Destination& destination) {
  if (output != output_) {
    {
      const std::scoped_lock lock(events().mutex);
      events().move_to(output ? &output->board().events : nullptr);
    }
    if (output) show_gauges(output->board());
    if (output_) output_->close();
    if (!output_ || destination.path != destination_.path) startup_.mark_unwritten();
    if (output && output->lacks_slot()) ++threads.other_counts().unnoted;
    output_ = std::move(output);
    destination_ = destination;
  }
  if (output_) {
    startup_.describe(*settings_, destination_);
    startup_.write_to(*output_, *settings_, threads.other_counts());
  }
  publish();
}

void Process::show_gauges(Board& board) {
  for (std::size_t index = 0; index < gauges_.size(); ++index) {
    board.gauges[index].name.assign(gauges_[index].name.view());
    board.gauges[index].value = gauges_[index].value.load();
    board.gauges[index].is_set = gauges_[index].is_set.load();
  }
}

/// Their END will be filtered out, so they would stay open for ever.
void Process::forget_unselected_events() {
  const std::scoped_lock lock(events().mutex);
  for (EventStore::Index index = 0; index < events().entries_used(); ++index) {
    if (events().identity(index).id == 0) continue;
    InlineBuffer<1024> spare;
    std::string_view rest = events().parts(index, spare);
    if (!has_part(rest)) continue;
    const Origin origin = Label::of(take_part(rest).label).origin;
    if (!settings_->filter.takes(origin, Level::critical)) events().close(index);
  }
}

void Process::publish() {
  may_block_ = !output_ || output_->may_block();
  if (++detail::settings_serial == 0) ++detail::settings_serial;
  detail::lowest_threshold = settings_->filter.lowest_threshold();
  for (std::size_t index = 0; index < kComponentNames.size(); ++index) {
    detail::component_thresholds[index] =
        settings_->filter.lowest_threshold(static_cast<Component>(index));
  }
}

void Process::refresh_settings(ThreadState& thread) const {
  thread.settings = settings_;
  thread.settings_serial = detail::settings_serial;
}

void Process::refresh_output(ThreadState& thread) {
  open_if_needed();
  refresh_settings(thread);
  if (thread.output != output_) thread.scopes.hide();
  thread.output = output_;
  thread.author = {settings_->rank, pid_, thread.id};
  if (output_) {
    thread.format = output_->format_for(*settings_);
    thread.encoder.emplace(thread.format, thread.author);
    thread.handler_encoder.emplace(thread.format, thread.author);
    if (!thread.scopes.shown() && thread.scopes.depth() > 0)
      thread.scopes.show_on(output_->board(), thread.id);
  }
  thread.output_serial = thread.settings_serial;
}

void Process::refresh_lane(ThreadState& thread) {
  if (!std::exchange(watched_, true) && output_) {
    destination_.watched = true;
    if (output_->console()) switch_to(open_or_fall_back(destination_), destination_);
  }
  refresh_output(thread);
  if (output_ && !thread.scopes.shown()) thread.scopes.show_on(output_->board(), thread.id);
  thread.lane_serial = thread.output_serial;
}

void Process::mend(const Output& output, Output::Condition condition) {
  if (&output != output_.get()) return;
  if (condition == Output::Condition::broken) {
    output_->flush();
    switch_to(open_or_fall_back(destination_), destination_);
  } else {
    publish();
  }
}

// The other threads are gone, perhaps in the middle of changing these, so they are left, not
// destroyed.
void Process::begin_as_child() {
  if (output_) {
    output_->abandon();
    new std::shared_ptr<Output>(std::move(output_));  // NOLINT(bugprone-unused-return-value)
    inherited_ = true;
  }
  event_store_ = new EventStore();
  threads = {};
  startup_ = {};
  pid_ = ::getpid();
  watched_ = false;
  if (ThreadState* thread = known_thread_state) {
    thread->scopes.forget();
    thread->output = nullptr;
    std::construct_at(&thread->counts);
    threads.add(*thread);
  }
  publish();
}

void Process::shut_down() {
  if (pid_ != ::getpid()) return;  // a child that vfork or clone made, which we were not told of
  exiting_ = destination_.exiting = true;
  if (!output_) return;
  // Only tried: a thread that is stuck on a full pipe, or this one, may hold it.
  std::unique_lock lock(events().mutex, std::defer_lock);
  retry_for(100 * kMillisecond, [&] { return lock.try_lock(); });
  const Board& board = output_->board();
  const Spokesman spokesman(board, pid_, output_->console());
  const Instant now = system_now();
  for (const Running& running : all_running(board)) {
    const std::string line = spokesman.line(Report::unfinished(running, Level::err, "exited", now));
    if (!line.empty()) output_->write(line, true);
  }
  if (lock) {  // events of threads that run on go to private memory
    static const auto* const late = new Mapping(Mapping::anonymous(sizeof(EventTable)));
    events().move_to(nullptr);
    events().move_to(&late->as<EventTable>());
  }
  output_->close();
  may_block_ = true;
}

}  // namespace logcore

// One call into the library, from its thread's point of view.
#pragma once

#include <utility>

#include "process/process.h"

namespace logcore {

void count_dropped() noexcept;

/// Runs `work`. An exception, which here means no memory, costs the record and nothing more.
template <class Work>
void guarded(Work work) noexcept {
  try {
    work();
  } catch (...) {
    count_dropped();
  }
}

/// Marks the thread as inside the library, and keeps the host's errno.
class Presence {
 public:
  Presence()
      : thread_(this_thread_state()),
        errno_(*thread_.host_errno),
        interrupting_(std::exchange(thread_.busy, true)) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Presence(const Presence&) = delete;
  Presence& operator=(const Presence&) = delete;
  ~Presence() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    thread_.busy = interrupting_;
    *thread_.host_errno = errno_;
  }

  ThreadState& thread() const { return thread_; }
  /// A signal handler has broken into another call. This one must leave the thread's state alone.
  bool interrupting() const { return interrupting_; }

  /// The packed fields of the caller's context.
  std::string_view context() const {
    const auto provider = context_provider.load(std::memory_order_relaxed);
    const BoundFields* fields = provider == nullptr || interrupting() ? nullptr : provider();
    return fields == nullptr ? std::string_view() : fields->packed();
  }

  static inline std::atomic<const BoundFields* (*)() noexcept> context_provider{nullptr};

  static bool is_current(std::uint32_t serial) {
    return serial == detail::settings_serial.load(std::memory_order_relaxed);
  }

 private:
  ThreadState& thread_;
  int errno_;
  bool interrupting_;
};

/// A Presence with the time, and with an output that is up to date.
class Visit : public Presence {
 public:
  enum class Purpose : std::uint8_t { record, running_work };

  [[gnu::always_inline]] explicit Visit(Purpose purpose = Purpose::record) {
    ThreadState& state = thread();
    const bool fresh =
        is_current(purpose == Purpose::record ? state.output_serial : state.lane_serial);
    if (!interrupting()) now_ = state.clock.now();
    if (interrupting() || !fresh) [[unlikely]]
      refresh(purpose);
    if (state.output && !interrupting() && state.output->check_is_due(now_.monotonic))
        [[unlikely]] {
      check(purpose);
    }
  }

  /// False while logging is off.
  explicit operator bool() const { return thread().output != nullptr; }
  const Instant& now() const { return now_; }
  const Filter& filter() const { return thread().settings->filter; }

  void write(const Record& record) { write_as(thread().id, record); }
  void write_as(int author_thread, const Record& record);
  /// Writes how many records were dropped, if any were and the log takes it.
  void tell_losses();

 private:
  void refresh(Purpose purpose);
  void check(Purpose purpose);
  void encode(Buffer& lines, int author_thread, const Record& record);
  void encode_unusually(Buffer& lines, int author_thread, const Record& record);
  friend class Batch;

  Instant now_;
};

/// Records that go out together, so that they take the journal's lock once.
class Batch {
 public:
  explicit Batch(Visit& visit) : visit_(visit) {}

  const Visit& visit() const { return visit_; }
  void add(int author_thread, const Record& record);
  /// Call it after the last `add`.
  void write();

 private:
  static constexpr std::size_t kUsualSize = 1024;

  Visit& visit_;
  std::uint64_t count_ = 0;
  LineBuffer lines_;
};

/// A channel's component and sub-component as a record has them.
class ChannelOrigin {
 public:
  ChannelOrigin(Component component, Text name, Text sub) : origin_{component, sub} {
    if (component == Component::other) [[unlikely]]
      resolve(name, sub);
  }
  explicit ChannelOrigin(const Channel& channel)
      : ChannelOrigin(channel.verdict.component, channel.component, channel.sub) {}
  const Origin& operator*() const { return origin_; }

 private:
  void resolve(std::string_view name, std::string_view sub);

  Origin origin_;
  InlineBuffer<128> joined_;
};

/// `content` with the caller's formatter already run. That may log, so it must not run in a Visit.
class SafeContent {
 public:
  explicit SafeContent(const Content& content) : content_(&content) {
    if (content.formatter != nullptr) [[unlikely]]
      format();
  }
  const Content& operator*() const { return *content_; }
  const Content* operator->() const { return content_; }

 private:
  void format();

  const Content* content_;
  std::optional<Content> formatted_;
  InlineBuffer<256> message_;
};

}  // namespace logcore

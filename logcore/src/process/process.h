// The one state of a process: its settings, and the output they lead to. It is never destroyed, so
// that logging works from any constructor or destructor.
//
// Locks, outermost first: the process's, the event store's, the drain's, NoFork.
#pragma once

#include "inflight/event_store.h"
#include "os/guards.h"
#include "process/startup_records.h"
#include "process/threads.h"

namespace logcore {

class Process {
 public:
  /// The way to the process. A thread may hold several.
  class Lock {
   public:
    Lock() : lock_(mutex()) {}
    Process* operator->() const { return &instance(); }

   private:
    Discreet discreet_;
    std::scoped_lock<ReentrantMutex> lock_;
  };

  static ReentrantMutex& mutex();
  /// These need no Lock, except to name a gauge.
  static EventStore& events() { return *event_store_; }
  static Gauges& gauges() { return gauges_; }
  static bool writes_may_block() { return may_block_.load(std::memory_order_relaxed); }

  const Settings& settings() const { return *settings_; }
  void configure(Span<Setting> changes);
  void announce(Text sub, Text message, Span<Field> fields);
  /// Null if nothing is open.
  std::shared_ptr<Output> output() const { return output_; }

  static void show_gauges(Board& board);

  void refresh_settings(ThreadState& thread) const;
  /// Opens the output if this is its first use.
  void refresh_output(ThreadState& thread);
  /// As refresh_output, and makes sure that a writer can see what the thread runs.
  void refresh_lane(ThreadState& thread);
  void mend(const Output& output, Output::Condition condition);

  void begin_as_child();
  void shut_down();

  Threads threads;
  std::vector<void (*)() noexcept> listeners;

 private:
  Process();
  static Process& instance();

  Destination destination_for(const Settings& settings) const;
  std::shared_ptr<Output> open_or_fall_back(const Destination& destination);
  void open_if_needed();
  void switch_to(std::shared_ptr<Output> output, const Destination& destination);
  void forget_unselected_events();
  void publish();

  static inline EventStore* event_store_ = nullptr;
  static inline Gauges gauges_{};
  static inline std::atomic<bool> may_block_{true};

  std::shared_ptr<const Settings> settings_;
  std::shared_ptr<Output> output_;
  Destination destination_;  // asked for; the output is stderr if that failed
  std::string failed_path_;
  StartupRecords startup_;
  int pid_;
  bool watched_ = false;
  bool inherited_ = false;  // the parent has looked for this log's orphans
  bool exiting_ = false;
};

}  // namespace logcore

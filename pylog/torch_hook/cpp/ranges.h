// What PyTorch marks around operators: backward nodes, optimizer steps, `record_function`.
//
// A range is not a Scope, so the operators in it are still outermost, at depth 0.
#pragma once

#include <ATen/record_function.h>
#include <logcore/write.h>

#include <atomic>
#include <chrono>
#include <memory>

#include "call.h"
#include "inputs.h"
#include "thread.h"

namespace pylog::torch_hook {

/// A thread's open ranges. One may end out of order, or on another thread.
class OpenRanges {
 public:
  struct Entry {
    std::string name;
    std::atomic<bool> ended{false};
  };

  static std::shared_ptr<Entry> open(std::string_view name) {
    auto entry = std::make_shared<Entry>();
    entry->name = name;
    if (OpenRanges* ranges = of_this_thread()) {
      std::erase_if(ranges->entries_, [](const auto& known) { return known->ended.load(); });
      ranges->entries_.push_back(entry);
      this_thread.has_ranges = true;
    }
    return entry;
  }

  /// Empty if there is none.
  static std::string_view innermost() {
    OpenRanges* ranges = this_thread.has_ranges ? of_this_thread() : nullptr;
    if (ranges == nullptr) return {};
    auto& entries = ranges->entries_;
    while (!entries.empty() && entries.back()->ended) entries.pop_back();
    return entries.empty() ? std::string_view{} : entries.back()->name;
  }

  ~OpenRanges() { destroyed_ = true; }

 private:
  static OpenRanges* of_this_thread() {
    static thread_local OpenRanges ranges;
    return destroyed_ ? nullptr : &ranges;
  }

  static inline thread_local bool destroyed_ = false;  // later destructors may run operators
  std::vector<std::shared_ptr<Entry>> entries_;
};

/// Names itself in the operators it holds, and has a record of its own at DEBUG.
class Range final : public Call {
 public:
  /// A node lies in the engine's range of the same name, so below DEBUG it adds nothing.
  static bool matters(const at::RecordFunction& function) {
    return function.scope() != at::RecordScope::BACKWARD_FUNCTION ||
           logcore::any_enabled(logcore::Level::debug);
  }

  Range(const at::RecordFunction& function, std::string_view name) {
    // The engine's range also holds the sums and hooks that follow the node.
    constexpr std::string_view kEngine = "autograd::engine::evaluate_function: ";
    const bool is_engine = name.starts_with(kEngine);
    backward_ = is_engine || function.scope() == at::RecordScope::BACKWARD_FUNCTION;
    entry_ = OpenRanges::open(name.substr(is_engine ? kEngine.size() : 0));
    if (!channel().enabled(logcore::Level::debug)) return;
    timed_ = std::make_unique<Timed>(std::string(name));
    timed_->fields.add({logcore::field("inputs", Inputs(function.inputs()).json())});
    timed_->start = std::chrono::steady_clock::now();
  }

  void end(const at::RecordFunction& /*function*/) override {
    entry_->ended.store(true, std::memory_order_release);
    if (!timed_) return;
    if (outer_logging && this_thread.logging.count() > 0) {
      timed_->fields.add({logcore::field("log_us", this_thread.logging)});
    }
    const std::array duration{
        logcore::field("dur_us", std::chrono::steady_clock::now() - timed_->start)};
    logcore::Content content(timed_->name, duration);
    content.bound = &timed_->fields;
    logcore::write(channel(), logcore::Level::debug, content);
  }

 private:
  struct Timed {
    explicit Timed(std::string full_name) : name(std::move(full_name)) {}
    std::string name;
    logcore::BoundFields fields;
    std::chrono::steady_clock::time_point start;
  };

  logcore::Channel channel() const {
    static logcore::ChannelCache autograd;
    static logcore::ChannelCache range;
    return backward_ ? autograd.get("OPS", "autograd") : range.get("OPS", "range");
  }

  bool backward_;
  std::shared_ptr<OpenRanges::Entry> entry_;
  std::unique_ptr<Timed> timed_;
};

}  // namespace pylog::torch_hook

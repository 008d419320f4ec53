// OPS: the RecordFunction callbacks.
#pragma once

#include <ATen/Parallel.h>
#include <c10/core/impl/TorchDispatchModeTLS.h>
#include <logcore/scope.h>

#include "call.h"
#include "collectives.h"
#include "description.h"
#include "early_stop.h"
#include "nan_check.h"
#include "ranges.h"
#include "thread.h"

namespace pylog::torch_hook {

/// The sub-component is the operator's namespace; a back end's `gloo:all_reduce` joins c10d.
inline logcore::Channel channel_of(std::string_view name) {
  static logcore::ChannelCache aten;
  if (name.starts_with("aten::")) [[likely]]
    return aten.get("OPS", "aten");
  const std::size_t end = name.find("::");
  return logcore::channel("OPS", end != name.npos ? name.substr(0, end) : "c10d");
}

inline void begin_scope(logcore::Scope& scope, const logcore::Channel& channel,
                        logcore::Level level, const at::RecordFunction& function,
                        std::string_view name, std::optional<std::int64_t> seq) {
  if (!channel.watched()) return;
  // An inner operator's stack is its outermost one's.
  const std::size_t frames = level == logcore::Level::info ? Description::kWholeStack : 1;
  Description description(function, channel.enabled(logcore::Level::debug) ? frames : 0);
  if (seq) description.add("seq", *seq);
  scope.begin(channel, level, name, description.fields());
}

/// Marks the thread as in an operator, unless it is in one already.
class OutermostMark {
 public:
  OutermostMark(Thread& thread, std::string_view name)
      : thread_(thread.in_operator() ? nullptr : &thread) {
    if (thread_ != nullptr) thread_->outermost.assign(name);
  }
  OutermostMark(const OutermostMark&) = delete;
  OutermostMark& operator=(const OutermostMark&) = delete;
  ~OutermostMark() {
    if (thread_ != nullptr) thread_->outermost.assign({});
  }

 private:
  Thread* thread_;
};

class Operator final : public Call {
 public:
  Operator(const at::RecordFunction& function, std::string_view name,
           const logcore::Channel& channel, logcore::Level level, Thread& thread)
      : mark_(thread, name) {
    std::optional<std::int64_t> seq;
    if (SequenceNumber::is_given_to(name)) {
      number_.emplace();
      seq = SequenceNumber::current();
    }
    // Inner operators often hold infinities on purpose, or memory that is not written yet.
    if (checks_nan.load(std::memory_order_relaxed) && level == logcore::Level::info) {
      quietly([&] { nan_check_ = NanCheck::begin(function, name); });
    }
    begin_scope(scope_, channel, level, function, name, seq);
  }

  void end(const at::RecordFunction& function) override {
    if (is_stopping_early()) scope_.excuse();
    if (outer_logging && this_thread.logging.count() > 0) {
      scope_.add({logcore::field("log_us", this_thread.logging)});
    }
    scope_.end();
    if (nan_check_) nan_check_->end(function, channel_of(function.name()));
  }

  static inline std::atomic<bool> checks_nan{false};

 private:
  OutermostMark mark_;
  std::optional<SequenceNumber> number_;
  std::unique_ptr<NanCheck> nan_check_;
  logcore::Scope scope_;
};

/// What a collective does after its operator has returned. It may end on another thread.
class BackendWork final : public Call {
 public:
  BackendWork(const at::RecordFunction& function, std::string_view name) {
    begin_scope(scope_, channel_of(name), logcore::Level::info, function, name,
                SequenceNumber::current());
  }
  void end(const at::RecordFunction& /*function*/) override { scope_.end(); }

 private:
  logcore::Scope scope_;
};

/// An operator on fake tensors computes nothing; nor do those that it calls.
class TracedOperator final : public Call {
 public:
  explicit TracedOperator(Thread& thread) : thread_(thread) { thread_.faking = true; }
  void end(const at::RecordFunction& /*function*/) override { thread_.faking = false; }

 private:
  Thread& thread_;
};

inline bool in_fake_mode() {
  using c10::impl::TorchDispatchModeTLS;
  return c10::impl::dispatch_mode_enabled() &&
         TorchDispatchModeTLS::get_mode(c10::impl::TorchDispatchModeKey::FAKE).has_value();
}

inline bool is_operator(const at::RecordFunction& function, std::string_view name) {
  return function.scope() == at::RecordScope::FUNCTION &&
         (name.starts_with("aten::") || function.operator_name().has_value());
}

/// Null for a call that leaves no record.
inline std::unique_ptr<Call> begin_call(const at::RecordFunction& function) {
  Thread& thread = this_thread;
  if (thread.compiling || thread.faking) return nullptr;
  const std::string_view name = function.name();
  if (function.isAsync()) return std::make_unique<BackendWork>(function, name);
  if (!is_operator(function, name)) {
    return Range::matters(function) ? std::make_unique<Range>(function, name) : nullptr;
  }

  const logcore::Channel channel = channel_of(name);
  // A thread of the intra-op pool works for an operator on another thread.
  const bool inner =
      (thread.in_operator() || at::in_parallel_region()) && !name.starts_with("c10d::");
  if (inner && !channel.enabled(logcore::Level::debug)) return nullptr;
  if (in_fake_mode()) return std::make_unique<TracedOperator>(thread);
  const auto level = inner ? logcore::Level::debug : logcore::Level::info;
  return std::make_unique<Operator>(function, name, channel, level, thread);
}

/// A record is written after its clock has stopped, so that time would count as the parent's own.
/// It can be long: waking the writer may cost the thread its turn on the core.
inline void end_call(Call& call, const at::RecordFunction& function) {
  if (!call.outer_logging) return call.end(function);
  const std::chrono::nanoseconds earlier = *call.outer_logging;
  const auto start = std::chrono::steady_clock::now();
  call.end(function);
  this_thread.logging = earlier + (std::chrono::steady_clock::now() - start);
}

inline at::RecordFunctionCallback make_callback() {
  const auto begin = [](const at::RecordFunction& function) {
    std::unique_ptr<Call> call;
    quietly([&] { call = begin_call(function); });
    if (call && !function.isAsync() && logcore::any_enabled(logcore::Level::debug)) {
      call->outer_logging = std::exchange(this_thread.logging, {});
    }
    return std::unique_ptr<at::ObserverContext>(std::move(call));
  };
  const auto end = [](const at::RecordFunction& function, at::ObserverContext* call) {
    if (call != nullptr) quietly([&] { end_call(*static_cast<Call*>(call), function); });
  };
  using enum at::RecordScope;
  return at::RecordFunctionCallback(begin, end)
      .needsInputs(true)
      .needsOutputs(Operator::checks_nan)
      .scopes({FUNCTION, BACKWARD_FUNCTION, TORCHSCRIPT_FUNCTION, USER_SCOPE});
}

}  // namespace pylog::torch_hook

// Numbers the collectives, so that the ranks' records can be matched and a late rank found.
#pragma once

#include <c10/util/ThreadLocalDebugInfo.h>
#include <logcore/gauge.h>

#include <atomic>
#include <optional>

namespace pylog::torch_hook {

/// The next number, for as long as its operator runs. PyTorch hands a thread's debug information
/// to the work that it queues, which is how gloo's worker threads learn the number.
class SequenceNumber {
 public:
  /// Sends and receives have none, since not every rank makes them.
  static bool is_given_to(std::string_view name) {
    return name.starts_with("c10d::") && !name.starts_with("c10d::send") &&
           !name.starts_with("c10d::recv");
  }

  static std::optional<std::int64_t> current() {
    const auto* info = dynamic_cast<const Info*>(c10::ThreadLocalDebugInfo::get(kind()));
    return info != nullptr ? std::optional(info->number) : std::nullopt;
  }

  SequenceNumber() : guard_(kind(), next()) {}

  /// A rank that is late for its first collective must show a number too.
  static void show_count() { gauge().set(count_); }

 private:
  struct Info : c10::DebugInfoBase {
    std::int64_t number = 0;
  };

  /// PyTorch itself uses this kind only in its tests.
  static c10::DebugInfoKind kind() { return c10::DebugInfoKind::TEST_INFO_2; }

  static const logcore::Gauge& gauge() {
    static const logcore::Gauge seq("seq");
    return seq;
  }

  static std::shared_ptr<Info> next() {
    auto info = std::make_shared<Info>();
    info->number = ++count_;
    gauge().set(info->number);
    return info;
  }

  static inline std::atomic<std::int64_t> count_{0};
  c10::DebugInfoGuard guard_;
};

}  // namespace pylog::torch_hook

// One thread's running scopes.
#pragma once

#include "journal/board.h"

namespace logcore {

/// Keeps a lane of its own and mirrors it to a board, so that the scopes can follow the log to
/// another journal. Only `end_from_elsewhere` may be called by another thread.
class ScopeStack {
 public:
  static constexpr std::uint32_t kNoFrame = UINT32_MAX;

  std::uint32_t depth() const { return depth_ - ended_elsewhere_.load(std::memory_order_relaxed); }

  /// Returns kNoFrame if the lane is full.
  std::uint32_t begin(std::string_view label, Nanos start);
  void end(std::uint32_t frame, Nanos now);
  void end_from_elsewhere(std::uint32_t frame, Nanos now);

  /// Takes a free lane of `board`. False if it has none. These need the process's lock.
  bool show_on(Board& board, int thread);
  bool shown() const { return shown_ != nullptr; }
  void hide();
  /// For a forked child, whose parent goes on using the lane.
  void forget();

 private:
  std::size_t room_for_label() const;
  void push(std::string_view label, Nanos start);
  bool push_shortened(std::string_view label, Nanos start);
  void pop();
  void mark_ended(std::uint32_t frame);
  void drop_ended();
  void publish(Nanos now);

  Lane own_{};
  Lane* shown_ = nullptr;
  std::uint32_t used_ = 0;
  std::uint16_t top_ = 0;
  std::uint32_t depth_ = 0;
  std::atomic<std::uint32_t> ended_elsewhere_{0};
};

}  // namespace logcore

#include "inflight/scope_stack.h"

#include "inflight/label.h"

namespace logcore {
namespace {

constexpr std::size_t kLongestLabel = 1024;
constexpr std::size_t kShortestLabel = 64;

Frame& frame_at(Lane& lane, std::uint32_t offset) {
  return *reinterpret_cast<Frame*>(&lane.frames[offset]);
}

[[gnu::always_inline]] inline void write_frame(Lane& lane, std::uint32_t offset, const Frame& frame,
                                               std::string_view label) {
  frame_at(lane, offset) = frame;
  detail::copy_bytes(&lane.frames[offset + sizeof frame], label.data(), label.size());
}

}  // namespace

std::uint32_t ScopeStack::begin(std::string_view label, Nanos start) {
  drop_ended();
  const auto depth_now = static_cast<std::uint16_t>(depth());
  ++depth_;
  // Never more than half of what is left, so that the innermost scope, which matters most, fits.
  const std::size_t room = std::min((own_.frames.size() - used_) / 2, kLongestLabel);
  InlineBuffer<kLongestLabel> shortened;
  if (label.size() > room && room >= kShortestLabel) [[unlikely]] {
    Label::of(label).append_shortened(shortened, room);
    label = shortened.view();
  }
  const Frame frame{start, top_, static_cast<std::uint16_t>(label.size()), depth_now, 0};
  const bool fits = label.size() <= 2 * room && used_ + frame.size() <= own_.frames.size();
  if (fits) [[likely]] {
    write_frame(own_, used_, frame, label);
    if (shown_ != nullptr) write_frame(*shown_, used_, frame, label);
    top_ = static_cast<std::uint16_t>(used_);
    used_ += static_cast<std::uint32_t>(frame.size());
  }
  publish(start);
  return fits ? top_ : kNoFrame;
}

void ScopeStack::end(std::uint32_t frame, Nanos now) {
  --depth_;
  mark_ended(frame);
  drop_ended();
  publish(now);
}

void ScopeStack::end_from_elsewhere(std::uint32_t frame, Nanos now) {
  ++ended_elsewhere_;
  mark_ended(frame);
  if (shown_ != nullptr) shown_->progress = now;
}

void ScopeStack::mark_ended(std::uint32_t frame) {
  if (frame == kNoFrame) return;
  // Our own last: once that is marked, the owner may put another frame in its place.
  if (shown_ != nullptr) {
    std::atomic_ref(frame_at(*shown_, frame).ended).store(1, std::memory_order_relaxed);
  }
  std::atomic_ref(frame_at(own_, frame).ended).store(1, std::memory_order_release);
}

void ScopeStack::drop_ended() {
  while (used_ > 0 &&
         std::atomic_ref(frame_at(own_, top_).ended).load(std::memory_order_acquire) != 0) {
    used_ = top_;
    top_ = frame_at(own_, top_).previous;
  }
}

void ScopeStack::publish(Nanos now) {
  own_.progress.store(now, std::memory_order_relaxed);
  if (shown_ == nullptr) return;
  shown_->progress.store(now, std::memory_order_relaxed);
  shown_->used.store(used_, std::memory_order_release);
}

bool ScopeStack::show_on(Board& board, int thread) {
  const std::uint32_t lanes = board.lanes_used;
  std::uint32_t index = 0;
  while (index < lanes && board.lanes[index].thread != 0) ++index;
  if (index == board.lanes.size()) return false;
  shown_ = &board.lanes[index];
  shown_->used = 0;
  std::memcpy(shown_->frames.data(), own_.frames.data(),
              std::max<std::size_t>(used_, frame_at(own_, 0).size()));
  publish(own_.progress);
  shown_->thread = thread;
  board.lanes_used = std::max(lanes, index + 1);
  return true;
}

void ScopeStack::hide() {
  if (shown_ != nullptr) shown_->thread = 0;
  shown_ = nullptr;
}

void ScopeStack::forget() {
  shown_ = nullptr;
  used_ = depth_ = ended_elsewhere_ = 0;
  frame_at(own_, 0) = {};
}

}  // namespace logcore

#include "process/scope_stack.h"

#include "inflight/label.h"

namespace logcore {
namespace {

constexpr std::size_t kLongestLabel = 1024;
constexpr std::size_t kShortestLabel = 64;

Frame& frame_at(Lane& lane, std::uint32_t offset) {
  return *reinterpret_cast<Frame*>(&lane.frames[offset]);
}

}  // namespace

/// Never more than half of what is left, so that the innermost scope, which matters most, fits.
inline std::size_t ScopeStack::room_for_label() const {
  const std::size_t left = own_.frames.size() - used_;
  return left < 2 * kShortestLabel ? 0 : std::min(left / 2, kLongestLabel);
}

inline void ScopeStack::push(std::string_view label, Nanos start) {
  const Frame frame{start, top_, static_cast<std::uint16_t>(label.size()),
                    static_cast<std::uint16_t>(depth()), 0};
  Lane& mirror = shown_ != nullptr ? *shown_ : own_;
  for (Lane* lane : {&own_, &mirror}) {  // member by member: copying a fresh struct stalls
    Frame& place = frame_at(*lane, used_);
    place.start = frame.start;
    place.previous = frame.previous;
    place.label_size = frame.label_size;
    place.depth = frame.depth;
    place.ended = 0;
  }
  // Both copies in one pass. A label is never shorter than a word, so the last may overlap.
  const std::size_t offset = used_ + sizeof frame;
  const auto copy_word = [&](std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, label.data() + at, sizeof word);
    std::memcpy(&own_.frames[offset + at], &word, sizeof word);
    std::memcpy(&mirror.frames[offset + at], &word, sizeof word);
  };
  const std::size_t last = label.size() - sizeof(std::uint64_t);
  for (std::size_t at = 0; at < last; at += sizeof(std::uint64_t)) copy_word(at);
  copy_word(last);
  top_ = static_cast<std::uint16_t>(used_);
  used_ += static_cast<std::uint32_t>(frame.size());
}

[[gnu::noinline]] bool ScopeStack::push_shortened(std::string_view label, Nanos start) {
  if (room_for_label() == 0) return false;
  InlineBuffer<kLongestLabel> shortened;
  Label::of(label).append_shortened(shortened, room_for_label());
  const bool fits = used_ + sizeof(Frame) + shortened.size() <= own_.frames.size();
  if (fits) push(shortened.view(), start);
  return fits;
}

std::uint32_t ScopeStack::begin(std::string_view label, Nanos start) {
  drop_ended();
  bool noted = true;
  if (label.size() <= room_for_label()) [[likely]] {
    push(label, start);
  } else {
    noted = push_shortened(label, start);
  }
  ++depth_;
  publish(start);
  return noted ? top_ : kNoFrame;
}

void ScopeStack::end(std::uint32_t frame, Nanos now) {
  --depth_;
  if (frame == top_) [[likely]] {
    pop();
  } else {
    mark_ended(frame);
  }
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

inline void ScopeStack::pop() {
  used_ = top_;
  top_ = frame_at(own_, top_).previous;
}

inline void ScopeStack::drop_ended() {
  while (used_ > 0 &&
         std::atomic_ref(frame_at(own_, top_).ended).load(std::memory_order_acquire) != 0) {
    pop();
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

// Events: named work made of steps. Nothing here throws.
#pragma once

#include <logcore/channel.h>
#include <logcore/content.h>

#include <utility>

namespace logcore {

/// Holds a step of the event `id` until its end. IPEX_EVENT_LOG calls this.
LOGCORE_API void event_log(const Channel& channel, Text id, Text step,
                           const Content& content) noexcept;

/// Writes the held steps and this last one at `level`, or discards them if the channel does not
/// take it. IPEX_XXX_EVENT_END calls this.
LOGCORE_API void event_end(const Channel& channel, Level level, Text id, Text step,
                           const Content& content) noexcept;

/// An event whose steps are written as they happen, from `start` to `end`. It can move between
/// threads, but only one may use it at a time.
class Event {
 public:
  static constexpr double kDefaultStall = -1;

  Event() noexcept = default;
  /// The name is `content`'s message, and its fields go on every step. `stall_seconds` replaces
  /// the setting for this event; 0 exempts it.
  LOGCORE_API Event(const Channel& channel, Level level, const Content& content,
                    double stall_seconds = kDefaultStall) noexcept;
  Event(Event&& other) noexcept : state_(std::exchange(other.state_, nullptr)) {}
  Event& operator=(Event&& other) noexcept {
    if (this != &other) {
      end();
      state_ = std::exchange(other.state_, nullptr);
    }
    return *this;
  }
  /// Ends the event: at ERR if an exception is passing.
  ~Event() {
    if (state_ != nullptr) end();
  }

  LOGCORE_API void step(Text step, const Content& content = {}) noexcept;
  LOGCORE_API void end() noexcept;
  /// Ends it at ERR, with the field `error`.
  LOGCORE_API void fail(Text error) noexcept;
  /// Whether a step would be written or noted. If not, it need only be made to mark the time.
  LOGCORE_API bool wants_steps() const noexcept;

 private:
  struct State;
  State* state_ = nullptr;
};

}  // namespace logcore

#include "text/pattern.h"

#include <spdlog/pattern_formatter.h>

#include <optional>

#include "os/guards.h"

namespace logcore {
namespace {

/// Writes a string that the Pattern keeps up to date.
class TextFlag final : public spdlog::custom_flag_formatter {
 public:
  explicit TextFlag(const std::string* text) : text_(text) {}
  void format(const spdlog::details::log_msg& /*message*/, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    const spdlog::details::scoped_padder padder(text_->size(), padinfo_, out);
    out.append(*text_);
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<TextFlag>(text_);
  }

 private:
  const std::string* text_;
};

}  // namespace

// A report on a dead process needs that process's pid and zone, where spdlog would use our own. So
// spdlog is given local time as if it were UTC, and we supply the flags that this would falsify.
struct Pattern::State {
  spdlog::pattern_formatter formatter{spdlog::pattern_time_type::utc, ""};
  std::string pid;
  std::string offset;
  std::string epoch_seconds;
  std::size_t tid = 0;
  std::optional<Nanos> local_second;
};

Pattern::Pattern(const std::string& pattern, const Author& author)
    : state_(std::make_unique<State>()) {
  state_->pid = std::to_string(author.pid);
  state_->tid = static_cast<std::size_t>(author.tid);
  state_->formatter.add_flag<TextFlag>('P', &state_->pid)
      .add_flag<TextFlag>('z', &state_->offset)
      .add_flag<TextFlag>('E', &state_->epoch_seconds)
      .set_pattern(pattern);
  state_->formatter.need_localtime();
}

Pattern::~Pattern() = default;

void Pattern::append(Buffer& out, const Record& record, int utc_offset, std::string_view origin,
                     std::string_view payload) {
  const Nanos local = record.time + (utc_offset * kSecond);
  std::optional<NoFork> no_fork;
  if (state_->local_second != local / kSecond) {
    no_fork.emplace();  // for a new second spdlog calls gmtime_r, which takes a lock in libc
    state_->local_second = local / kSecond;
    const int minutes = std::abs(utc_offset) / 60;
    state_->offset =
        fmt::format("{}{:02}:{:02}", utc_offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
    state_->epoch_seconds = std::to_string(record.time / kSecond);
  }
  spdlog::details::log_msg message;
  message.time = spdlog::log_clock::time_point(std::chrono::nanoseconds(local));
  message.level = static_cast<spdlog::level::level_enum>(record.level);
  message.thread_id = state_->tid;
  message.logger_name = origin;
  message.payload = payload;
  spdlog::memory_buf_t line;
  state_->formatter.format(message, line);
  out.append({line.data(), line.size()});
}

}  // namespace logcore

// Joins the caller's own spdlog to the log, in both directions. All of it is compiled with the
// caller, so no spdlog or fmt type reaches the library.
#pragma once

#include <logcore/log.h>
#include <spdlog/details/log_msg.h>
#include <spdlog/sinks/sink.h>

#include <memory>
#include <stdexcept>

namespace logcore {
namespace detail {

inline constexpr Text kSpdlog = "spdlog";

/// Notes the text that this thread is handing to an spdlog sink, which may hand it back.
struct Outgoing {
  explicit Outgoing(const std::string& sent) { text = sent.data(); }
  Outgoing(const Outgoing&) = delete;
  Outgoing& operator=(const Outgoing&) = delete;
  ~Outgoing() { text = nullptr; }

  static inline thread_local const char* text = nullptr;
};

static_assert(static_cast<int>(Level::trace) == spdlog::level::trace &&
              static_cast<int>(Level::critical) == spdlog::level::critical);

}  // namespace detail

/// Writes an spdlog logger's records into the log, under APP/<the logger's name>:
/// `logger->sinks().push_back(std::make_shared<logcore::SpdlogSink>())`. Thread-safe.
class SpdlogSink final : public spdlog::sinks::sink {
 public:
  void log(const spdlog::details::log_msg& message) override {
    const auto level = static_cast<Level>(message.level);
    if (level > Level::critical || !any_enabled(level)) return;
    if (in_sink() && message.payload.data() == detail::Outgoing::text) return;
    const Source source(detail::kSpdlog);
    write(channel("APP", {message.logger_name.data(), message.logger_name.size()}), level,
          Text(message.payload.data(), message.payload.size()));
  }
  void flush() override { logcore::flush(); }
  // The layout is IPEX_LOG_FORMAT's.
  void set_pattern(const std::string& /*pattern*/) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}
};

/// While the result lives, `target` also gets each record that did not come from spdlog. The
/// logger's name is `component[/sub]`, and any fields follow the message after a tab.
inline Sink to_spdlog(spdlog::sink_ptr target) {
  if (!target) throw std::invalid_argument("to_spdlog needs a sink, not a null pointer");
  const auto forward = [target = std::move(target)](const SinkRecord& record) {
    const auto level = static_cast<spdlog::level::level_enum>(record.level);
    if (!target->should_log(level)) return;
    std::string name(record.component);
    if (!record.sub.empty()) name.append("/").append(record.sub);
    std::string text(record.message);
    if (record.fields != "{}") text.append("\t").append(record.fields);
    spdlog::details::log_msg message(record.time, {}, name, level, text);
    message.thread_id = static_cast<std::size_t>(record.tid);
    const detail::Outgoing outgoing(text);
    target->log(message);
  };
  return Sink(forward, detail::kSpdlog);
}

}  // namespace logcore

#include "text/message.h"

#include <cxxabi.h>

#include <cerrno>
#include <limits>

#include "text/numbers.h"

namespace logcore {
namespace {

using Kind = Value::Kind;

constexpr std::size_t kPlainPlaceholderSize = std::string_view("{}").size();
constexpr std::size_t kFixedPlaceholderSize = std::string_view("{:.3f}").size();

constexpr bool is_real(Kind kind) {
  return kind == Kind::float32 || kind == Kind::float64 || kind == Kind::decimal;
}

fmt::basic_format_arg<fmt::format_context> to_fmt(const Value& value) {
  const auto argument = [](auto plain) {
    return fmt::basic_format_arg<fmt::format_context>(plain);
  };
  switch (value.kind) {
    case Kind::boolean:
      return argument(value.natural != 0);
    case Kind::character:
      return argument(static_cast<char>(value.natural));
    case Kind::integer:
      return argument(value.integer);
    case Kind::natural:
      return argument(value.natural);
    case Kind::float32:
      return argument(static_cast<float>(value.real));
    case Kind::float64:
    case Kind::decimal:
      return argument(value.real);
    case Kind::pointer:
      return argument(value.pointer);
    case Kind::text:
      return argument(fmt::string_view(value.text.data, value.text.size));
    default:
      return {};
  }
}

void format_with_fmt(Buffer& out, std::string_view format, Span<Value> values) {
  fmt::basic_memory_buffer<fmt::basic_format_arg<fmt::format_context>, 16> arguments;
  for (const Value& value : values) arguments.push_back(to_fmt(value));
  fmt::memory_buffer text;
  fmt::vformat_to(fmt::appender(text), format,
                  fmt::format_args(arguments.data(), static_cast<int>(arguments.size())));
  out.append({text.data(), text.size()});
}

/// Those that are not text or integers. Returns whether the result is sure to be plain.
bool append_other_argument(Buffer& out, const Value& value, int precision) {
  if (precision != FormatPlan::kNoPrecision) {
    append_fixed(out, value.real, precision);
  } else if (value.kind == Kind::float32) {
    append_number(out, static_cast<float>(value.real));
  } else if (is_real(value.kind)) {
    const std::size_t start = out.size();
    append_number(out, value.real);
    if (value.kind == Kind::decimal) keep_point(out, start);
  } else if (value.kind == Kind::pointer) {
    append_number(out, value.pointer);
  } else {
    format_with_fmt(out, "{}", {value});
    return false;
  }
  return true;
}

/// Text is checked as it is copied: reading it back so soon would stall.
bool format_with_plan(Buffer& out, const Content& content) {
  bool plain = true;
  const auto copy = [&](char* to, std::string_view text) __attribute__((always_inline)) {
    plain &= is_plain(text, to);
    return to + text.size();
  };
  const char* next = content.message.data();
  for (std::size_t index = 0; index < content.arguments.size(); ++index) {
    const FormatPlan::Piece piece = content.plan->piece(index);
    const Value& value = content.arguments[index];
    char* to =
        copy(out.room(piece.text_size + simple_size(value.kind, value)), {next, piece.text_size});
    const bool fixed = piece.precision != FormatPlan::kNoPrecision;
    next += piece.text_size + (fixed ? kFixedPlaceholderSize : kPlainPlaceholderSize);
    if (value.kind == Kind::text) {
      out.advance_to(copy(to, {value.text.data, value.text.size}));
    } else if (value.kind == Kind::integer) {
      out.advance_to(write_number(to, value.integer));
    } else if (value.kind == Kind::natural) {
      out.advance_to(write_number(to, value.natural));
    } else {
      out.advance_to(to);
      plain &= append_other_argument(out, value, piece.precision);
    }
  }
  const std::string_view rest(next, content.message.data() + content.message.size());
  out.advance_to(copy(out.room(rest.size()), rest));
  return plain;
}

/// The caller's formatter may log, and what it logs may need the same formatter.
void format_in_caller(Buffer& out, const Content& content) {
  constexpr int kDeepest = 3;
  static thread_local int depth = 0;
  struct Nesting {
    int error = errno;
    Nesting() { ++depth; }
    ~Nesting() {
      --depth;
      errno = error;
    }
  } const nesting;
  if (depth > kDeepest) throw std::runtime_error("its formatter logs recursively");
  content.formatter(content, out);
}

}  // namespace

bool FormatPlan::parse(Text format) noexcept {
  if (format.size() > std::numeric_limits<std::uint16_t>::max()) return false;
  std::size_t start = 0;
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '{' && format[at] != '}') continue;
    const std::string_view rest = format.substr(at);
    const bool fixed = rest.size() >= kFixedPlaceholderSize && rest.starts_with("{:.") &&
                       rest[3] >= '0' && rest[3] <= '9' && rest.substr(4).starts_with("f}");
    if (count_ == pieces_.size() || !(fixed || rest.starts_with("{}"))) return false;
    pieces_[count_++] = {static_cast<std::uint16_t>(at - start),
                         fixed ? static_cast<std::int8_t>(rest[3] - '0') : kNoPrecision};
    start = at + (fixed ? kFixedPlaceholderSize : kPlainPlaceholderSize);
    at = start - 1;
  }
  return true;
}

bool FormatPlan::covers(Text format, Span<Value> arguments) noexcept {
  State state = state_.load(std::memory_order_acquire);
  if (state == State::empty && state_.compare_exchange_strong(state, State::parsing)) [[unlikely]] {
    state = parse(format) ? State::simple : State::complex;
    state_.store(state, std::memory_order_release);
  }
  if (state != State::simple || count_ != arguments.size()) return false;
  for (std::size_t index = 0; index < count_; ++index) {
    if (pieces_[index].precision != kNoPrecision && !is_real(arguments[index].kind)) return false;
  }
  return true;
}

bool append_formatted(Buffer& out, const Content& content) {
  const std::size_t start = out.size();
  try {
    if (content.formatter != nullptr) {
      format_in_caller(out, content);
    } else if (content.plan->covers(content.message, content.arguments)) {
      return format_with_plan(out, content);
    } else {
      format_with_fmt(out, content.message, content.arguments);
    }
  } catch (...) {
    out.shrink_to(start);
    out.append(content.message);
    out.append(" [cannot format: " + describe_exception() + "]");
  }
  return false;
}

std::string describe_exception() {
  try {
    throw;
  } catch (const abi::__forced_unwind&) {
    throw;  // a cancelled thread must go on unwinding
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "unknown exception";
  }
}

}  // namespace logcore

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

void append_argument(Buffer& out, const Value& value) {
  if (value.kind == Kind::text) {
    out.append({value.text.data, value.text.size});
  } else if (value.kind == Kind::integer) {
    append_number(out, value.integer);
  } else if (value.kind == Kind::natural) {
    append_number(out, value.natural);
  } else if (value.kind == Kind::float32) {
    append_number(out, static_cast<float>(value.real));
  } else if (is_real(value.kind)) {
    const std::size_t start = out.size();
    append_number(out, value.real);
    if (value.kind == Kind::decimal) keep_point(out, start);
  } else {
    format_with_fmt(out, "{}", {value});
  }
}

void format_with_plan(Buffer& out, const Content& content) {
  const char* text = content.message.data();
  for (std::size_t index = 0; index < content.arguments.size(); ++index) {
    const FormatPlan::Piece piece = content.plan->piece(index);
    out.append({text, piece.text_size});
    if (piece.precision == FormatPlan::kNoPrecision) {
      append_argument(out, content.arguments[index]);
      text += piece.text_size + kPlainPlaceholderSize;
    } else {
      append_fixed(out, content.arguments[index].real, piece.precision);
      text += piece.text_size + kFixedPlaceholderSize;
    }
  }
  out.append({text, content.message.data() + content.message.size()});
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

void append_formatted(Buffer& out, const Content& content) {
  const std::size_t start = out.size();
  try {
    if (content.formatter != nullptr) {
      format_in_caller(out, content);
    } else if (content.plan->covers(content.message, content.arguments)) {
      format_with_plan(out, content);
    } else {
      format_with_fmt(out, content.message, content.arguments);
    }
  } catch (...) {
    out.shrink_to(start);
    out.append(content.message);
    out.append(" [cannot format: " + describe_exception() + "]");
  }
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

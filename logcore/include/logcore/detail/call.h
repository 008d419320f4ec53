// Turns a macro's format and arguments into a Content, with as little code as it can.
#pragma once

#include <logcore/channel.h>
#include <logcore/content.h>
#include <logcore/detail/fmt.h>
#include <logcore/scope.h>

#include <memory>
#include <utility>

/// Lets fields follow the arguments. `parse` is not constexpr, so that a placeholder which would
/// take a field does not compile.
template <>
struct fmt::formatter<logcore::Field> {
  static auto parse(fmt::format_parse_context& context) { return context.begin(); }
  static auto format(const logcore::Field& /*field*/, fmt::format_context& context) {
    return context.out();
  }
};

namespace logcore::detail {

/// What a call site remembers. It starts as zeros, so it needs no guard and no constructor call.
struct Site {
  ChannelCache channel;
  FormatPlan plan;
};

/// The component whose name is spelled out in `source`, a macro's argument as it was written.
constexpr Component component_quoted(std::string_view source) noexcept {
  if (source.size() < 2 || source.front() != '"') return Component::other;
  std::size_t index = 0;
  while (index < kComponentNames.size() &&
         kComponentNames[index] != source.substr(1, source.size() - 2))
    ++index;
  return static_cast<Component>(index);
}

/// As any_enabled, and as cheap, but for one component if it is known.
template <Component Known>
[[gnu::always_inline]] inline bool may_be_enabled(Level level) noexcept {
  if constexpr (Known == Component::other) {
    return any_enabled(level);
  } else {
    const auto& threshold = component_thresholds[static_cast<std::size_t>(Known)];
    return static_cast<int>(level) >= threshold.load(std::memory_order_relaxed);
  }
}

/// Call inside `catch (...)`: writes an ERR record about the exception in place of the lost one.
LOGCORE_API void report_failed_call(Text file, int line);

template <class Count>
constexpr bool is_nth(std::uint64_t calls, Count n) noexcept {
  return n <= 1 || calls % static_cast<std::uint64_t>(n) == 0;
}

template <class T>
constexpr bool is_field = std::is_same_v<T, Field>;

template <class... Args>
class Call : public Content {
 public:
  Call(FormatPlan& site_plan, Text format, const Args&... given) noexcept {
    message = format;
    arguments = {values_.data(), values_.size()};
    fields = {fields_.data(), fields_.size()};
    [[maybe_unused]] Value* next_value = values_.data();
    [[maybe_unused]] Field* next_field = fields_.data();
    (store(given, next_value, next_field), ...);
    if constexpr (kAllScalar) {
      plan = &site_plan;
    } else {
      formatter = [](const Content& content, Buffer& out) {
        format_here(content, out, std::index_sequence_for<Args...>());
      };
    }
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 private:
  static constexpr std::size_t kFields = (std::size_t{is_field<Args>} + ... + 0);
  static constexpr bool kAllScalar = ((is_scalar<Args> || is_field<Args>) && ...);

  static constexpr bool fields_come_last() {
    [[maybe_unused]] bool seen = false;
    return (((seen = seen || is_field<Args>) == is_field<Args>) && ...);
  }
  static_assert(fields_come_last(), "fields go after the format's arguments");

  template <class T>
  static void store(const T& given, Value*& next_value, Field*& next_field) noexcept {
    if constexpr (is_field<T>) {
      *next_field++ = given;
    } else if constexpr (kAllScalar) {
      *next_value++ = to_value(given);
    } else {
      (next_value++)->pointer = std::addressof(given);
    }
  }

  template <class T>
  static const T& stored(const Content& content, std::size_t index) noexcept {
    if constexpr (is_field<T>) {
      return content.fields[0];
    } else {
      return *static_cast<const T*>(content.arguments[index].pointer);
    }
  }

  template <std::size_t... Index>
  static void format_here(const Content& content, Buffer& out,
                          std::index_sequence<Index...> /*indices*/) {
    fmt::memory_buffer text;
    fmt::vformat_to(fmt::appender(text), {content.message.data(), content.message.size()},
                    fmt::make_format_args(stored<Args>(content, Index)...));
    out.append({text.data(), text.size()});
  }

  std::array<Value, sizeof...(Args) - kFields> values_;
  std::array<Field, kFields> fields_;
};

/// The format comes twice: once wrapped for fmt to check, and once with the macro's arguments.
template <class... Args>
Call<Args...> make_call(FormatPlan& plan, fmt::format_string<const Args&...> /*checked*/,
                        Text format, const Args&... given) noexcept {
  return {plan, format, given...};
}

template <class... Fields>
void begin_scope(Scope& scope, const Channel& channel, Level level, Text name,
                 const Fields&... fields) noexcept {
  scope.begin(channel, level, name, std::array<Field, sizeof...(Fields)>{fields...});
}

}  // namespace logcore::detail

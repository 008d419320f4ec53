// Typed values, and the named fields of a record.
#pragma once

#include <logcore/detail/buffer.h>

#include <chrono>
#include <cstdint>
#include <iterator>

namespace logcore {

/// A number, or a borrowed string or list.
struct Value {
  enum class Kind : std::uint8_t {
    null,
    boolean,
    character,
    integer,
    natural,
    float32,
    float64,
    decimal,  // a double that keeps its point in a message, as in Python: 1.0, not 1
    pointer,
    text,
    duration,  // nanoseconds in `integer`, written as microseconds
    json,      // `text` that is valid JSON already
    list,
  };
  struct Characters {
    const char* data;
    std::size_t size;
  };
  struct List {
    const void* items;
    void (*append_items)(const void* items, detail::Buffer& out);
  };

  Kind kind;
  union {
    std::int64_t integer;
    std::uint64_t natural;
    double real;
    const void* pointer;
    Characters text;
    List list;
  };
};

namespace detail {

LOGCORE_API void append_list_item(Buffer& out, const Value& item);

template <class T>
constexpr bool is_text =
    !std::is_null_pointer_v<T> &&
    (std::is_same_v<T, std::string> || std::is_base_of_v<std::string_view, T> ||
     std::is_same_v<std::decay_t<const T>, const char*> || std::is_same_v<T, char*>);

/// The types that the library formats itself. Others need the caller's fmt.
template <class T>
constexpr bool is_scalar = is_text<T> || (std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double)) ||
                           std::is_same_v<T, void*> || std::is_same_v<T, const void*>;

template <class T>
constexpr bool is_duration = false;
template <class Count, class Period>
constexpr bool is_duration<std::chrono::duration<Count, Period>> = true;

}  // namespace detail

/// Takes numbers, strings, pointers, nullptr, durations and ranges of those.
template <class T>
Value to_value(const T& given) noexcept {
  Value value;
  if constexpr (detail::is_text<T>) {
    const Text text = given;
    value.kind = Value::Kind::text;
    value.text = {text.data(), text.size()};
  } else if constexpr (std::is_floating_point_v<T>) {
    value.kind = std::is_same_v<T, float> ? Value::Kind::float32 : Value::Kind::float64;
    value.real = static_cast<double>(given);
  } else if constexpr (std::is_integral_v<T>) {
    value.kind = std::is_same_v<T, bool>   ? Value::Kind::boolean
                 : std::is_same_v<T, char> ? Value::Kind::character
                 : std::is_signed_v<T>     ? Value::Kind::integer
                                           : Value::Kind::natural;
    value.natural = static_cast<std::uint64_t>(+given);
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    value.kind = std::is_pointer_v<T> ? Value::Kind::pointer : Value::Kind::null;
    value.pointer = given;
  } else if constexpr (detail::is_duration<T>) {
    value.kind = Value::Kind::duration;
    value.integer = std::chrono::duration_cast<std::chrono::nanoseconds>(given).count();
  } else {
    value.kind = Value::Kind::list;
    value.list = {&given, [](const void* items, detail::Buffer& out) {
                    for (const auto& item : *static_cast<const T*>(items)) {
                      detail::append_list_item(out, to_value(item));
                    }
                  }};
  }
  return value;
}

inline Value to_value(const Value& value) noexcept { return value; }

struct Field {
  Text name;
  Value value;
};

/// Borrows `value`, so use the field within the statement that makes it.
template <class T>
Field field(Text name, const T& value) noexcept {
  return {name, to_value(value)};
}

/// Fields that are encoded once and kept, for use in many records.
class BoundFields {
 public:
  /// A name that is here already takes the new value.
  LOGCORE_API void add(Span<Field> fields);
  std::string_view packed() const noexcept { return packed_; }

 private:
  std::string packed_;
};

}  // namespace logcore

// Borrowed text and arrays, as they cross into the library.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#define LOGCORE_API __attribute__((visibility("default")))

namespace logcore {

/// A string_view that also takes a null pointer, as empty text.
struct Text : std::string_view {
  using std::string_view::string_view;
  constexpr Text() noexcept = default;
  constexpr Text(std::nullptr_t) noexcept {}
  constexpr Text(const char* text) noexcept : std::string_view(text != nullptr ? text : "") {}
  constexpr Text(std::string_view text) noexcept : std::string_view(text) {}
  Text(const std::string& text) noexcept : std::string_view(text) {}
};

/// A read-only std::span for C++17. One made from braces lasts until the end of the statement.
template <class T>
class Span {
 public:
  constexpr Span() noexcept = default;
  constexpr Span(const T* items, std::size_t size) noexcept : items_(items), size_(size) {}
  constexpr Span(const std::initializer_list<T>& items) noexcept
      : Span(items.begin(), items.size()) {}
  template <class Array, class = std::enable_if_t<std::is_same_v<typename Array::value_type, T>>>
  constexpr Span(const Array& items) noexcept : Span(items.data(), items.size()) {}

  constexpr const T* begin() const noexcept { return items_; }
  constexpr const T* end() const noexcept { return items_ + size_; }
  constexpr std::size_t size() const noexcept { return size_; }
  constexpr bool empty() const noexcept { return size_ == 0; }
  constexpr const T& operator[](std::size_t index) const noexcept { return items_[index]; }

 private:
  const T* items_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace logcore

// Short text that goes into many lines.
#pragma once

#include <array>
#include <cstring>
#include <initializer_list>
#include <string_view>

namespace logcore {

/// Is copied in moves of a fixed size, which cost less than working out the exact ones.
template <std::size_t Capacity>
class Snippet {
 public:
  constexpr Snippet() = default;
  constexpr Snippet(std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) {
      for (const char letter : part) text_.at(size_++) = letter;
    }
  }

  /// `to` has room for `Capacity` bytes. Returns the end of the text.
  char* write(char* to) const {
    std::memcpy(to, text_.data(), kUsualSize);
    if (size_ > kUsualSize)
      std::memcpy(to + kUsualSize, text_.data() + kUsualSize, Capacity - kUsualSize);
    return to + size_;
  }
  std::string_view view() const { return {text_.data(), size_}; }

 private:
  static constexpr std::size_t kUsualSize = 32;
  static_assert(Capacity >= kUsualSize);

  std::array<char, Capacity> text_{};
  std::size_t size_ = 0;
};

}  // namespace logcore

// A growing byte buffer that starts in its owner's own memory.
#pragma once

#include <logcore/views.h>

#include <cstdlib>
#include <cstring>

namespace logcore::detail {

/// Copies `Width` to twice `Width` bytes, with two moves that may overlap.
template <std::size_t Width>
[[gnu::always_inline]] inline void copy_both_ends(char* to, const char* from, std::size_t size) {
  std::memcpy(to, from, Width);
  std::memcpy(to + size - Width, from + size - Width, Width);
}

/// memcpy without the call for short text, which is most of a record.
[[gnu::always_inline]] inline void copy_bytes(char* to, const char* from,
                                              std::size_t size) noexcept {
  if (size > 32) {
    std::memcpy(to, from, size);
  } else if (size >= 16) {
    copy_both_ends<16>(to, from, size);
  } else if (size >= 8) {
    copy_both_ends<8>(to, from, size);
  } else if (size >= 4) {
    copy_both_ends<4>(to, from, size);
  } else if (size > 0) {
    copy_both_ends<1>(to, from, size);
    to[size / 2] = from[size / 2];
  }
}

class Buffer {
 public:
  using value_type = char;

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  char* data() noexcept { return begin_; }
  std::size_t size() const noexcept { return static_cast<std::size_t>(end_ - begin_); }
  std::string_view view() const noexcept { return {begin_, size()}; }
  void shrink_to(std::size_t size) noexcept { end_ = begin_ + size; }

  /// Space for `size` more bytes; `advance_to` then says how much was used. Throws bad_alloc.
  char* room(std::size_t size) {
    if (__builtin_expect(size > static_cast<std::size_t>(limit_ - end_), 0)) grow(size);
    return end_;
  }
  void advance_to(char* end) noexcept { end_ = end; }

  [[gnu::always_inline]] void append(std::string_view text) {
    char* to = room(text.size());
    copy_bytes(to, text.data(), text.size());
    end_ = to + text.size();
  }
  void push_back(char byte) {
    char* to = room(1);
    *to = byte;
    end_ = to + 1;
  }

 protected:
  Buffer(char* storage, std::size_t capacity) noexcept
      : begin_(storage), end_(storage), limit_(storage + capacity) {}
  ~Buffer() {
    if (on_heap_) std::free(begin_);
  }

 private:
  LOGCORE_API void grow(std::size_t more);

  char* begin_;
  char* end_;
  char* limit_;
  bool on_heap_ = false;
};

template <std::size_t Capacity>
class InlineBuffer : public Buffer {
 public:
  InlineBuffer() noexcept : Buffer(storage_, Capacity) {}

 private:
  char storage_[Capacity];
};

}  // namespace logcore::detail

// Owned memory mappings. All of these throw std::system_error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace logcore {

class Mapping {
 public:
  /// A `copy` may be of a read-only file, and changes to it stay in this process.
  enum class Access : std::uint8_t { shared, copy };

  Mapping() = default;
  static Mapping of_file(int descriptor, std::uint64_t offset, std::size_t size, Access access);
  static Mapping anonymous(std::size_t size);
  /// Shows the first `size` bytes of the file, then their last `repeated` bytes again, so that a
  /// ring at the end can be read and written across its seam in one piece.
  static Mapping with_repeated_end(int descriptor, std::size_t size, std::size_t repeated,
                                   Access access);

  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  explicit operator bool() const { return data_ != nullptr; }
  char* data() const { return data_; }
  template <class T>
  T& as() const {
    return *reinterpret_cast<T*>(data_);
  }

  /// Makes these pages present and writable. It changes no byte, and may do nothing.
  void prepare_to_write(std::size_t offset, std::size_t size) const noexcept;
  /// Swaps the file for private zeros, so that threads still using the address do no harm.
  void detach() noexcept;

 private:
  Mapping(void* data, std::size_t size);

  char* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace logcore

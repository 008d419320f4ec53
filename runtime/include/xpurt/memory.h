// Device memory. A freed block stays in a cache for the next tensor of about its size.
#pragma once

#include <xpurt/export.h>

#include <cstddef>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>

namespace xpurt {

class XPURT_API OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message) : message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // unlike a string, it is copied without throwing
};

/// Bytes that tensors use.
XPURT_API std::size_t memory_allocated();

/// Bytes taken from the device: the tensors' blocks and the cached ones.
XPURT_API std::size_t memory_reserved();

/// Waits for the device, then gives the cached blocks back to it.
XPURT_API void empty_cache();

/// The most that `memory_reserved` may grow to.
XPURT_API std::size_t get_memory_cap();

/// Applies to later allocations. No value restores the default, the device's memory size.
XPURT_API void set_memory_cap(std::optional<std::size_t> bytes);

}  // namespace xpurt

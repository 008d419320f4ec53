#include "os/mapping.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/descriptor.h"

namespace logcore {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kZeros = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* map(void* address, std::size_t size, int flags, int descriptor, std::uint64_t offset) {
  void* data = ::mmap(address, size, kReadWrite, flags, descriptor, static_cast<off_t>(offset));
  if (data == MAP_FAILED) throw_errno("cannot map the journal");
  return data;
}

int sharing(Mapping::Access access) {
  return access == Mapping::Access::shared ? MAP_SHARED : MAP_PRIVATE;
}

}  // namespace

Mapping::Mapping(void* data, std::size_t size) : data_(static_cast<char*>(data)), size_(size) {}

Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

Mapping Mapping::of_file(int descriptor, std::uint64_t offset, std::size_t size, Access access) {
  return {map(nullptr, size, sharing(access), descriptor, offset), size};
}

Mapping Mapping::anonymous(std::size_t size) { return {map(nullptr, size, kZeros, -1, 0), size}; }

Mapping Mapping::with_repeated_end(int descriptor, std::size_t size, std::size_t repeated,
                                   Access access) {
  Mapping whole = anonymous(size + repeated);
  map(whole.data_, size, sharing(access) | MAP_FIXED, descriptor, 0);
  map(whole.data_ + size, repeated, sharing(access) | MAP_FIXED, descriptor, size - repeated);
  return whole;
}

void Mapping::prepare_to_write(std::size_t offset, std::size_t size) const noexcept {
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE; before Linux 5.14 it does nothing
  ::madvise(data_ + offset, size, kPopulateWrite);
}

void Mapping::detach() noexcept {
  // Not through libc: ThreadSanitizer takes its mmap for a write that races with those threads.
  if (data_ != nullptr) ::syscall(SYS_mmap, data_, size_, kReadWrite, kZeros | MAP_FIXED, -1, 0);
}

}  // namespace logcore

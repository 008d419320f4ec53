#include <logcore/detail/buffer.h>

#include <algorithm>
#include <new>

namespace logcore::detail {

void Buffer::grow(std::size_t more) {
  const std::size_t used = size();
  const std::size_t capacity = std::max(used + more + (more / 8), 2 * used);
  auto* grown = static_cast<char*>(std::realloc(on_heap_ ? begin_ : nullptr, capacity));
  if (grown == nullptr) throw std::bad_alloc();
  if (!on_heap_) std::memcpy(grown, begin_, used);
  on_heap_ = true;
  begin_ = grown;
  end_ = grown + used;
  limit_ = grown + capacity;
}

}  // namespace logcore::detail

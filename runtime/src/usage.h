// Which launches last wrote and read something, so that later ones can run after them.
#pragma once

#include <cstdint>
#include <vector>

namespace xpurt {

class Queue;

/// One launch.
struct Ticket {
  Queue* queue = nullptr;  // null for none
  std::uint64_t number = 0;
};

/// Every Block is one. Make your own for any other state that launches share, such as constants
/// that a graph's first run computes. Only Queue and Allocator look inside.
struct Usage {
  Ticket write;
  /// Since that write, and one for each queue: it stands for the earlier launches there too.
  std::vector<Ticket> reads;
};

}  // namespace xpurt

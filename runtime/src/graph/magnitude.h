// Looks for NaN, infinity and large values in the host's memory.
#pragma once

#include <xpurt/graph.h>

namespace xpurt::graph {

/// Whether no value of `port`, at `start`, is NaN or has a magnitude above `limit`. Integers pass.
bool all_within(const void* start, const Port& port, float limit);

}  // namespace xpurt::graph

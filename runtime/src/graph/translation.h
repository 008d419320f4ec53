// From our plain descriptions to oneDNN Graph's objects, and back.
#pragma once

#include <xpurt/graph.h>

#include <oneapi/dnnl/dnnl_graph.hpp>

namespace xpurt::graph {

dnnl::graph::logical_tensor to_logical_tensor(const Port& port);
Port to_port(const dnnl::graph::logical_tensor& tensor);

/// An operator's id is its position in `ops`. One that oneDNN rejects is in no partition.
std::vector<dnnl::graph::partition> supported_partitions(const std::vector<Op>& ops);

}  // namespace xpurt::graph

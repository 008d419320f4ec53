#include <xpurt/graph.h>

#include <algorithm>
#include <future>
#include <oneapi/dnnl/dnnl_graph_sycl.hpp>

#include "../lifetime.h"
#include "../shape.h"
#include "execution.h"
#include "translation.h"

namespace xpurt::graph {
namespace {

using dnnl::graph::logical_tensor;

/// Makes oneDNN's refusals bad arguments, which a caller can fall back on.
template <class Body>
auto asking_onednn(const Body& body) {
  const DeviceUse use;
  try {
    return body();
  } catch (const dnnl::error& error) {
    if (error.status == dnnl_out_of_memory) throw std::bad_alloc();
    throw std::invalid_argument(std::string("oneDNN: ") + error.what());
  } catch (const std::future_error&) {
    // What oneDNN's cache holds for a partition whose compilation once threw.
    throw std::invalid_argument("oneDNN could not compile it");
  }
}

}  // namespace

std::vector<std::vector<std::size_t>> find_partitions(const std::vector<Op>& ops) {
  return asking_onednn([&] {
    std::vector<std::vector<std::size_t>> groups;
    for (const auto& partition : supported_partitions(ops)) groups.push_back(partition.get_ops());
    return groups;
  });
}

Buffer Workspace::take(std::size_t bytes) {
  if (bytes == 0) return {};
  const auto unused = [](const auto& entry) { return !entry.second.is_shared(); };
  const auto found = std::find_if(buffers_.lower_bound(bytes), buffers_.end(), unused);
  if (found != buffers_.end()) return found->second;
  // Smaller ones would only add to the peak.
  for (auto entry = buffers_.begin(); entry != buffers_.end();) {
    entry = unused(*entry) ? buffers_.erase(entry) : std::next(entry);
  }
  return buffers_.emplace(bytes, Buffer(bytes))->second;
}

struct Partition::Compiled {
  Compiled(std::string label, const std::vector<Op>& ops) : name(std::move(label)) {
    const std::vector<dnnl::graph::partition> found = supported_partitions(ops);
    require(found.size() == 1 && found[0].get_ops_num() == ops.size(),
            "oneDNN has no partition for it");
    const std::vector<logical_tensor> given = found[0].get_input_ports();
    const std::vector<logical_tensor> results = found[0].get_output_ports();
    require(results.size() == 1, "a partition has one result");
    log_build(name, [&] { partition = found[0].compile(given, results, engine()); });

    for (const logical_tensor& tensor : given) {
      input_tensors.push_back(partition.query_logical_tensor(tensor.get_id()));
      inputs.push_back(to_port(input_tensors.back()));
    }
    output_tensor = partition.query_logical_tensor(results[0].get_id());
    output = to_port(output_tensor);
    scratchpad = partition.get_scratchpad_logical_tensor();
  }

  std::string name;
  mutable dnnl::graph::compiled_partition partition;  // `execute` only reads it
  std::vector<logical_tensor> input_tensors;
  logical_tensor output_tensor{};
  logical_tensor scratchpad{};
  std::vector<Port> inputs;
  Port output;
};

Partition::Partition(const std::string& name, const std::vector<Op>& ops)
    : compiled_(asking_onednn([&] { return new Compiled(name, ops); }),
                [](const Compiled* compiled) {
                  // oneDNN would take locks that the parent's threads may have held.
                  if (!in_forked_child()) delete compiled;
                }) {}

const std::vector<Port>& Partition::inputs() const noexcept { return compiled_->inputs; }
const Port& Partition::output() const noexcept { return compiled_->output; }

Buffer Partition::run(const std::vector<Buffer>& inputs, Workspace& workspace) const {
  const Compiled& compiled = *compiled_;
  Buffer result;
  Buffer scratch;
  const auto allocate = [&] {
    result = workspace.take(compiled.output_tensor.get_mem_size());
    // With scratch memory of our own, running out of it is an exception before oneDNN is entered.
    scratch = workspace.take(compiled.scratchpad.get_mem_size());
    return std::vector{result, scratch};
  };
  const auto submit = [&](dnnl::stream& stream, const std::vector<sycl::event>& after) {
    const auto wrap = [](const logical_tensor& tensor, const Buffer& buffer) {
      return dnnl::graph::tensor(tensor, engine(), buffer.data());
    };
    std::vector<dnnl::graph::tensor> from(inputs.size());
    std::transform(compiled.input_tensors.begin(), compiled.input_tensors.end(), inputs.begin(),
                   from.begin(), wrap);
    std::vector<dnnl::graph::tensor> to{wrap(compiled.output_tensor, result)};
    return dnnl::graph::sycl_interop::execute(compiled.partition, stream, from, to,
                                              wrap(compiled.scratchpad, scratch), after);
  };
  run_operator(compiled.name, compiled.inputs, inputs, allocate, submit);
  return result;
}

}  // namespace xpurt::graph

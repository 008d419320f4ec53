#include "translation.h"

#include <oneapi/dnnl/dnnl.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include <algorithm>

#include "../shape.h"
#include "execution.h"

namespace xpurt::graph {
namespace {

using dnnl::graph::logical_tensor;
using dnnl::graph::op;

template <class Value>
Value named(std::initializer_list<std::pair<std::string_view, Value>> known,
            const std::string& name) {
  const auto* found = std::find_if(known.begin(), known.end(),
                                   [&](const auto& entry) { return entry.first == name; });
  if (found == known.end()) throw std::invalid_argument("unknown name in a graph: " + name);
  return found->second;
}

logical_tensor::data_type data_type_named(const std::string& name) {
#define TYPE(name)                         \
  {                                        \
    #name, logical_tensor::data_type::name \
  }
  return named<logical_tensor::data_type>({TYPE(f32), TYPE(bf16), TYPE(s8), TYPE(u8)}, name);
#undef TYPE
}

op::kind kind_named(const std::string& name) {
#define KIND(name)        \
  {                       \
    #name, op::kind::name \
  }
  return named<op::kind>(
      {KIND(Abs),         KIND(Add),       KIND(AvgPool),     KIND(BatchNormInference),
       KIND(Clamp),       KIND(Concat),    KIND(Convolution), KIND(Dequantize),
       KIND(Divide),      KIND(Elu),       KIND(End),         KIND(GELU),
       KIND(HardSigmoid), KIND(HardSwish), KIND(LayerNorm),   KIND(LeakyReLU),
       KIND(MatMul),      KIND(MaxPool),   KIND(Mish),        KIND(Multiply),
       KIND(Quantize),    KIND(ReLU),      KIND(ReduceMean),  KIND(ReduceSum),
       KIND(Reorder),     KIND(Sigmoid),   KIND(SoftMax),     KIND(Sqrt),
       KIND(Subtract),    KIND(Tanh),      KIND(TypeCast)},
      name);
#undef KIND
}

op::attr attribute_named(const std::string& name) {
#define ATTR(name)        \
  {                       \
    #name, op::attr::name \
  }
  return named<op::attr>({ATTR(alpha),
                          ATTR(axes),
                          ATTR(axis),
                          ATTR(begin_norm_axis),
                          ATTR(beta),
                          ATTR(data_format),
                          ATTR(dilations),
                          ATTR(epsilon),
                          ATTR(exclude_pad),
                          ATTR(groups),
                          ATTR(keep_dims),
                          ATTR(keep_stats),
                          ATTR(kernel),
                          ATTR(max),
                          ATTR(min),
                          ATTR(mode),
                          ATTR(pads_begin),
                          ATTR(pads_end),
                          ATTR(qtype),
                          ATTR(scales),
                          ATTR(strides),
                          ATTR(use_affine),
                          ATTR(weights_format),
                          ATTR(zps)},
                         name);
#undef ATTR
}

op to_op(std::size_t id, const Op& given) {
  op made(id, kind_named(given.kind));
  for (const Port& port : given.inputs) made.add_input(to_logical_tensor(port));
  for (const Port& port : given.outputs) made.add_output(to_logical_tensor(port));
  for (const auto& [name, attribute] : given.attributes) {
    const op::attr key = attribute_named(name);
    std::visit([&](const auto& value) { made.set_attr(key, value); }, attribute);
  }
  return made;
}

}  // namespace

logical_tensor to_logical_tensor(const Port& port) {
  const logical_tensor::data_type type = data_type_named(port.dtype);
  if (port.layout_id) return {port.id, type, port.shape, *port.layout_id};
  if (!port.strides) return {port.id, type, port.shape, logical_tensor::layout_type::any};
  if (port.strides->size() != port.shape.size()) {
    throw std::invalid_argument("a port needs one stride for each dimension");
  }
  return {port.id, type, port.shape, *port.strides};
}

std::size_t Port::bytes() const {
  require(strides || layout_id, "a port has no size until it has a layout");
  const std::size_t padded = to_logical_tensor(*this).get_mem_size();
  if (layout_id || !strides || padded == 0) return padded;
  // oneDNN also counts the gap after the last row of a slice, which the buffer need not have.
  std::size_t elements = 1;
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    elements += static_cast<std::size_t>((shape[dim] - 1) * (*strides)[dim]);
  }
  return elements * dnnl_data_type_size(static_cast<dnnl_data_type_t>(data_type_named(dtype)));
}

Port to_port(const logical_tensor& tensor) {
  const auto type = static_cast<dnnl_data_type_t>(tensor.get_data_type());
  Port port{tensor.get_id(), dnnl_dt2str(type), tensor.get_dims(), std::nullopt, std::nullopt};
  if (tensor.get_layout_type() == logical_tensor::layout_type::opaque) {
    port.layout_id = tensor.get_layout_id();
  } else {
    port.strides = tensor.get_strides();
  }
  return port;
}

std::vector<dnnl::graph::partition> supported_partitions(const std::vector<Op>& ops) {
  dnnl::graph::graph whole(engine().get_kind(), math_mode());
  for (std::size_t id = 0; id < ops.size(); ++id) {
    whole.add_op(to_op(id, ops[id]), /*allow_exception=*/false);
  }
  whole.finalize();
  std::vector<dnnl::graph::partition> found = whole.get_partitions();
  const auto unsupported = [](const dnnl::graph::partition& part) { return !part.is_supported(); };
  found.erase(std::remove_if(found.begin(), found.end(), unsupported), found.end());
  return found;
}

}  // namespace xpurt::graph

// Logs your own oneDNN primitives, on oneDNN's SYCL build. Header-only; see sycl.h.
#pragma once

#include <oneapi/dnnl/dnnl_debug.h>
#include <xpurt/logged/sycl.h>

#include <map>
#include <oneapi/dnnl/dnnl_sycl.hpp>

namespace xpurt::logged {

using Arguments = std::unordered_map<int, dnnl::memory>;

namespace detail {

/// Sources, weights, the bias and incoming gradients: not outputs, statistics or scratch memory.
inline bool is_operand(int role) noexcept {
  return (role >= DNNL_ARG_SRC_0 && role < DNNL_ARG_DST_0) ||
         (role >= DNNL_ARG_WEIGHTS_0 && role <= DNNL_ARG_BIAS) ||
         (role >= DNNL_ARG_DIFF_DST_0 && role <= DNNL_ARG_DIFF_DST_2) ||
         (role >= DNNL_ARG_MULTIPLE_SRC && role < DNNL_ARG_MULTIPLE_DST);
}

inline Label make_label(const dnnl::primitive& primitive, const sycl::queue& queue,
                        const Arguments& arguments) {
  const auto kind = static_cast<dnnl_primitive_kind_t>(primitive.get_kind());
  Label label = make_label("dnnl", dnnl_prim_kind2str(kind), queue);
  for (const auto& [role, memory] : std::map(arguments.begin(), arguments.end())) {
    if (!is_operand(role) || !memory) continue;
    const dnnl::memory::desc layout = memory.get_desc();
    const auto dtype = static_cast<dnnl_data_type_t>(layout.get_data_type());
    label.inputs.add(layout.get_dims(), dnnl_dt2str(dtype));
  }
  return label;
}

}  // namespace detail

/// In place of `primitive.execute(stream, arguments)` or `dnnl::sycl_interop::execute`.
inline sycl::event execute(const dnnl::primitive& primitive, const dnnl::stream& stream,
                           const Arguments& arguments, const std::vector<sycl::event>& after = {}) {
  static logcore::ChannelCache cache;
  const logcore::Channel channel = cache.get("OPS", "dnnl");
  const auto submit = [&] {
    return dnnl::sycl_interop::execute(primitive, stream, arguments, after);
  };
  if (!channel.watched() || !primitive || !stream) return submit();

  const sycl::queue queue = dnnl::sycl_interop::get_queue(stream);
  const char* implementation = "";
  dnnl_primitive_desc_query(primitive.get_primitive_desc(), dnnl_query_impl_info_str, 0,
                            static_cast<void*>(&implementation));
  return detail::run(
      channel, queue, [&] { return detail::make_label(primitive, queue, arguments); },
      {logcore::field("implementation", implementation)}, submit);
}

/// In place of `stream.wait()`.
inline void wait(const dnnl::stream& stream) {
  sycl::queue queue = dnnl::sycl_interop::get_queue(stream);
  wait(queue);
}

}  // namespace xpurt::logged

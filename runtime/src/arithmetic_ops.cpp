// The oneDNN operators that have no sliding window, but for matmul.
#include <xpurt/ops.h>

#include <algorithm>
#include <cstring>

#include "primitive.h"
#include "shape.h"

namespace xpurt {
namespace {

constexpr dnnl::prop_kind kInference = dnnl::prop_kind::forward_inference;

std::int64_t bits_of(float value) {
  std::int32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

}  // namespace

Tensor relu(const Tensor& input) {
  return Operator::run(Library::dnnl, "relu", {input}, [&](Operator& op) {
    op.require_float32();
    Tensor output(input.shape());
    if (output.size() == 0) return output;
    launch_primitive(op, {}, {{DNNL_ARG_SRC, &input}, {DNNL_ARG_DST, &output}},
                     [&](const auto& engine, const auto& attributes) {
                       const auto flat = dense({input.size()});
                       return dnnl::eltwise_forward::primitive_desc(engine, kInference,
                                                                    dnnl::algorithm::eltwise_relu,
                                                                    flat, flat, 0.0F, attributes);
                     });
    return output;
  });
}

Tensor add(const Tensor& left, const Tensor& right) {
  return Operator::run(Library::dnnl, "add", {left, right}, [&](Operator& op) {
    op.require_float32();
    Tensor output(broadcast(left.shape(), right.shape()));
    if (output.size() == 0) return output;
    // oneDNN's fast kernels broadcast only their second operand.
    const Tensor& larger = left.size() >= right.size() ? left : right;
    const Tensor& smaller = left.size() >= right.size() ? right : left;
    launch_primitive(
        op, {}, {{DNNL_ARG_SRC_0, &larger}, {DNNL_ARG_SRC_1, &smaller}, {DNNL_ARG_DST, &output}},
        [&](const auto& engine, const auto& attributes) {
          const std::size_t rank = output.shape().size();
          return dnnl::binary::primitive_desc(
              engine, dnnl::algorithm::binary_add, dense(with_rank(larger.shape(), rank)),
              dense(with_rank(smaller.shape(), rank)), dense(output.shape()), attributes);
        });
    return output;
  });
}

Tensor softmax(const Tensor& input, std::int64_t dim) {
  return Operator::run(Library::dnnl, "softmax", {input}, [&](Operator& op) {
    op.require_float32();
    const auto rank = static_cast<std::int64_t>(input.shape().size());
    require(-rank <= dim && dim < rank, "dim is out of range");
    const std::int64_t axis = dim < 0 ? dim + rank : dim;
    Tensor output(input.shape());
    if (output.size() == 0) return output;
    launch_primitive(
        op, {axis}, {{DNNL_ARG_SRC, &input}, {DNNL_ARG_DST, &output}},
        [&](const auto& engine, const auto& attributes) {
          const auto folded = dense(fold_around(input.shape(), static_cast<std::size_t>(axis)));
          return dnnl::softmax_forward::primitive_desc(
              engine, kInference, dnnl::algorithm::softmax_accurate, folded, folded, 1, attributes);
        });
    return output;
  });
}

Tensor batch_norm(const Tensor& input, const Tensor& mean, const Tensor& variance,
                  const Tensor& weight, const Tensor& bias, float eps) {
  const auto body = [&](Operator& op) {
    op.require_float32();
    require(input.shape().size() >= 2, "the input must be [N,C,...]");
    const Shape channels{input.shape()[1]};
    for (const Tensor* parameter : {&mean, &variance, &weight, &bias}) {
      require(parameter->shape() == channels, "each parameter needs one value for each channel");
    }
    require(eps >= 0, "eps must be 0 or more");
    Tensor output(input.shape());
    if (output.size() == 0) return output;
    launch_primitive(op, {bits_of(eps)},
                     {{DNNL_ARG_SRC, &input},
                      {DNNL_ARG_MEAN, &mean},
                      {DNNL_ARG_VARIANCE, &variance},
                      {DNNL_ARG_SCALE, &weight},
                      {DNNL_ARG_SHIFT, &bias},
                      {DNNL_ARG_DST, &output}},
                     [&](const auto& engine, const auto& attributes) {
                       using Flags = dnnl::normalization_flags;
                       const auto folded = dense(fold_around(input.shape(), 1));
                       return dnnl::batch_normalization_forward::primitive_desc(
                           engine, kInference, folded, folded, eps,
                           Flags::use_global_stats | Flags::use_scale | Flags::use_shift,
                           attributes);
                     });
    return output;
  };
  return Operator::run(Library::dnnl, "batch_norm", {input, mean, variance, weight, bias}, body);
}

}  // namespace xpurt

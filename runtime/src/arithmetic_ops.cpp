// The oneDNN operators that have no sliding window.
#include <xpurt/ops.h>

#include <algorithm>
#include <cstring>

#include "device.h"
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

void fill_with_zeros(Operator& op, const Tensor& tensor) {
  Device::get().queue.launch(op, [&](sycl::queue& queue) {
    return queue.fill(tensor.data(), 0.0F, static_cast<std::size_t>(tensor.size()));
  });
}

/// The operands and the result of a matmul, as batches of matrices of one rank.
struct MatmulShapes {
  MatmulShapes(Shape given_left, Shape given_right)
      : left(std::move(given_left)), right(std::move(given_right)) {
    require(!left.empty() && !right.empty(), "a scalar cannot be an operand");
    const bool has_rows = left.size() > 1;
    const bool has_columns = right.size() > 1;
    if (!has_columns) right.push_back(1);
    const std::size_t rank = std::max(left.size(), right.size());
    left = with_rank(left, rank);
    right = with_rank(right, rank);
    require(left[rank - 1] == right[rank - 2], "the inner dimensions differ");

    product = broadcast(Shape(left.begin(), left.end() - 2), Shape(right.begin(), right.end() - 2));
    result = product;
    product.insert(product.end(), {left[rank - 2], right[rank - 1]});
    if (has_rows) result.push_back(left[rank - 2]);
    if (has_columns) result.push_back(right[rank - 1]);
  }

  Shape left;
  Shape right;
  Shape product;
  Shape result;  // the product without the dimensions that a vector lacks
};

}  // namespace

Tensor relu(const Tensor& input) {
  return Operator::run(Library::dnnl, "relu", {&input.shape()}, [&](Operator& op) {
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
  return Operator::run(Library::dnnl, "add", {&left.shape(), &right.shape()}, [&](Operator& op) {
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

Tensor matmul(const Tensor& left, const Tensor& right) {
  return Operator::run(Library::dnnl, "matmul", {&left.shape(), &right.shape()}, [&](Operator& op) {
    const MatmulShapes shapes(left.shape(), right.shape());
    Tensor output(shapes.result);
    if (output.size() == 0) return output;
    if (left.size() == 0) {
      fill_with_zeros(op, output);  // each element is a sum of no terms
      return output;
    }
    launch_primitive(
        op, {}, {{DNNL_ARG_SRC, &left}, {DNNL_ARG_WEIGHTS, &right}, {DNNL_ARG_DST, &output}},
        [&](const auto& engine, const auto& attributes) {
          return dnnl::matmul::primitive_desc(engine, dense(shapes.left), dense(shapes.right),
                                              dense(shapes.product), attributes);
        });
    return output;
  });
}

Tensor softmax(const Tensor& input, std::int64_t dim) {
  return Operator::run(Library::dnnl, "softmax", {&input.shape()}, [&](Operator& op) {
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
  return Operator::run(
      Library::dnnl, "batch_norm",
      {&input.shape(), &mean.shape(), &variance.shape(), &weight.shape(), &bias.shape()}, body);
}

}  // namespace xpurt

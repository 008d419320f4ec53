// The oneDNN operators that slide a window over images.
#include <xpurt/ops.h>

#include "primitive.h"
#include "shape.h"

namespace xpurt {
namespace {

constexpr dnnl::prop_kind kInference = dnnl::prop_kind::forward_inference;

Shape dims(const Pair& pair) { return {pair[0], pair[1]}; }

struct Window {
  Pair kernel;
  Pair stride;
  Pair padding;
  Pair dilation{1, 1};

  /// Checks the window against an [N,C,H,W] input.
  Shape output_shape(const Shape& input, std::int64_t channels) const {
    // oneDNN's kernels multiply these in 32 bits.
    constexpr std::int64_t kLargest = 32767;
    Shape output{input[0], channels};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      require(kernel[axis] > 0 && stride[axis] > 0 && dilation[axis] > 0,
              "kernel size, stride and dilation must be positive");
      require(padding[axis] >= 0, "padding cannot be negative");
      require(std::max({kernel[axis], stride[axis], padding[axis], dilation[axis]}) <= kLargest,
              "kernel size, stride, padding and dilation can be at most 32767");
      require(input[2 + axis] > 0, "the images are empty");
      const std::int64_t room = input[2 + axis] + (2 * padding[axis]);
      const std::int64_t reach = (dilation[axis] * (kernel[axis] - 1)) + 1;
      require(reach <= room, "the kernel is larger than the padded input");
      output.push_back(((room - reach) / stride[axis]) + 1);
    }
    return output;
  }

  /// oneDNN counts the gaps between a kernel's taps, so its 0 is our 1.
  Shape gaps() const { return {dilation[0] - 1, dilation[1] - 1}; }

  std::array<std::int64_t, 8> options() const {
    return {kernel[0],  kernel[1],  stride[0],   stride[1],
            padding[0], padding[1], dilation[0], dilation[1]};
  }
};

Tensor pool2d(const char* name, dnnl::algorithm algorithm, const Tensor& input,
              const PoolOptions& options) {
  return Operator::run(Library::dnnl, name, {input}, [&](Operator& op) {
    op.require_float32();
    require(input.shape().size() == 4, "the input must be [N,C,H,W]");
    const Window window{options.kernel_size, options.stride.value_or(options.kernel_size),
                        options.padding};
    const Shape shape = window.output_shape(input.shape(), input.shape()[1]);
    require(2 * window.padding[0] <= window.kernel[0] && 2 * window.padding[1] <= window.kernel[1],
            "padding can be at most half the kernel size");
    Tensor output(shape);
    if (output.size() == 0) return output;
    launch_primitive(op, window.options(), {{DNNL_ARG_SRC, &input}, {DNNL_ARG_DST, &output}},
                     [&](const auto& engine, const auto& attributes) {
                       return dnnl::pooling_forward::primitive_desc(
                           engine, kInference, algorithm, dense(input.shape()), dense(shape),
                           dims(window.stride), dims(window.kernel), window.gaps(),
                           dims(window.padding), dims(window.padding), attributes);
                     });
    return output;
  });
}

void check_conv_operands(const Shape& input, const Shape& weight, const Shape* bias,
                         std::int64_t groups) {
  require(input.size() == 4, "the input must be [N,C,H,W]");
  require(weight.size() == 4, "the weight must be [O,C/groups,kH,kW]");
  require(input[1] > 0, "the input has no channels");
  require(groups > 0 && input[1] % groups == 0 && weight[0] % groups == 0,
          "groups must be positive and divide the input and output channels");
  require(input[1] / groups == weight[1], "the weight does not match the input's channels");
  require(bias == nullptr || *bias == Shape{weight[0]},
          "the bias needs one value for each output channel");
}

/// oneDNN wants the groups as a dimension of their own.
Shape split_groups(const Shape& weight, std::int64_t groups) {
  if (groups == 1) return weight;
  return {groups, weight[0] / groups, weight[1], weight[2], weight[3]};
}

}  // namespace

Tensor conv2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
              const ConvOptions& options) {
  const Shape* bias_shape = bias ? &bias->shape() : nullptr;
  const auto body = [&](Operator& op) {
    op.require_float32();
    const Shape& filters = weight.shape();
    check_conv_operands(input.shape(), filters, bias_shape, options.groups);
    const Window window{
        {filters[2], filters[3]}, options.stride, options.padding, options.dilation};
    Tensor output(window.output_shape(input.shape(), filters[0]));
    if (output.size() == 0) return output;
    // Held to dense layouts, oneDNN picks reference code that is a hundred times slower.
    // The groups need no place in the cache's key: the shapes decide them.
    launch_primitive(op, window.options(),
                     {{DNNL_ARG_SRC, &input},
                      {DNNL_ARG_WEIGHTS, &weight},
                      {DNNL_ARG_BIAS, bias ? &*bias : nullptr},
                      {DNNL_ARG_DST, &output}},
                     [&](const auto& engine, const auto& attributes) {
                       return dnnl::convolution_forward::primitive_desc(
                           engine, kInference, dnnl::algorithm::convolution_direct,
                           any_layout(input.shape()),
                           any_layout(split_groups(filters, options.groups)),
                           bias ? dense(*bias_shape) : dnnl::memory::desc(),
                           any_layout(output.shape()), dims(window.stride), window.gaps(),
                           dims(window.padding), dims(window.padding), attributes);
                     });
    return output;
  };
  return Operator::run(Library::dnnl, "conv2d",
                       {input, weight, bias ? Input(*bias) : Input(nullptr)}, body);
}

Tensor max_pool2d(const Tensor& input, const PoolOptions& options) {
  return pool2d("max_pool2d", dnnl::algorithm::pooling_max, input, options);
}

Tensor avg_pool2d(const Tensor& input, const PoolOptions& options) {
  return pool2d("avg_pool2d", dnnl::algorithm::pooling_avg_include_padding, input, options);
}

}  // namespace xpurt

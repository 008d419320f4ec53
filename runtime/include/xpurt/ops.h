// The operators. Each launches its work and returns a new tensor without waiting for the result.
#pragma once

#include <xpurt/tensor.h>

#include <array>
#include <optional>

namespace xpurt {

/// Height, then width.
using Pair = std::array<std::int64_t, 2>;

struct ConvOptions {
  Pair stride{1, 1};
  Pair padding{0, 0};
  Pair dilation{1, 1};
  std::int64_t groups = 1;
};

struct PoolOptions {
  Pair kernel_size{2, 2};
  std::optional<Pair> stride = std::nullopt;  // the kernel size, if not given
  Pair padding{0, 0};
};

inline constexpr float kBatchNormEpsilon = 1e-5F;

XPURT_API Tensor abs(const Tensor& input);
XPURT_API Tensor relu(const Tensor& input);

/// Broadcasts as NumPy does.
XPURT_API Tensor add(const Tensor& left, const Tensor& right);

/// Takes vectors, matrices and broadcast batches of matrices, as NumPy does. Two float64 tensors
/// go to oneMKL, which is the extra `mkl`; no other operator takes float64.
XPURT_API Tensor matmul(const Tensor& left, const Tensor& right);

/// A negative `dim` counts from the last.
XPURT_API Tensor softmax(const Tensor& input, std::int64_t dim = -1);

/// For inference. `input` is [N,C,...] and the other tensors are [C].
XPURT_API Tensor batch_norm(const Tensor& input, const Tensor& mean, const Tensor& variance,
                            const Tensor& weight, const Tensor& bias,
                            float eps = kBatchNormEpsilon);

/// `input` is [N,C,H,W], `weight` is [O,C/groups,kH,kW] and `bias` is [O].
XPURT_API Tensor conv2d(const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias = std::nullopt,
                        const ConvOptions& options = {});

/// `input` is [N,C,H,W].
XPURT_API Tensor max_pool2d(const Tensor& input, const PoolOptions& options);

/// `input` is [N,C,H,W]. Padding counts as zeros.
XPURT_API Tensor avg_pool2d(const Tensor& input, const PoolOptions& options);

}  // namespace xpurt

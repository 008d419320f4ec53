// Matrix products: float32 on oneDNN, and float64 on oneMKL.
#include <xpurt/ops.h>

#include <algorithm>

#include "device.h"
#include "mkl.h"
#include "primitive.h"
#include "shape.h"

namespace xpurt {
namespace {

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

void fill_with_zeros(const Tensor& tensor) {
  const auto body = [&](Operator& op) {
    Queue& queue = Queue::current();
    queue.launch(op, {}, {tensor.block()}, [&](const Events& after) {
      return queue.native().memset(tensor.block()->address, 0,
                                   byte_count(tensor.size(), tensor.dtype()), after);
    });
  };
  Operator::run(Library::sycl, "fill_with_zeros", {tensor}, body, Kind::inner);
}

/// For each batch dimension, the elements from one of an operand's matrices to the next: none
/// where it is broadcast.
Shape batch_strides(const Shape& operand) {
  Shape strides(operand.size() - 2);
  std::int64_t stride = operand[operand.size() - 2] * operand.back();
  for (std::size_t axis = strides.size(); axis-- > 0; stride *= operand[axis]) {
    strides[axis] = operand[axis] == 1 ? 0 : stride;
  }
  return strides;
}

/// oneMKL takes one stride for each operand, so the last batch dimensions along which both
/// operands step evenly make one call, and the dimensions before them a call for each index.
std::vector<Gemm> plan_gemms(const MatmulShapes& shapes, const double* left, const double* right,
                             double* product) {
  const Shape& extents = shapes.product;
  const Shape left_strides = batch_strides(shapes.left);
  const Shape right_strides = batch_strides(shapes.right);
  std::size_t outer = extents.size() - 2;
  Gemm first{extents[outer], extents.back(), shapes.left.back(), 1, left, 0, right, 0, product};
  for (; outer > 0; --outer) {
    const std::size_t axis = outer - 1;
    if (first.count == 1) {
      first.left_stride = left_strides[axis];
      first.right_stride = right_strides[axis];
    } else if (extents[axis] > 1 && (left_strides[axis] != first.left_stride * first.count ||
                                     right_strides[axis] != first.right_stride * first.count)) {
      break;
    }
    first.count *= extents[axis];
  }

  const std::int64_t per_call = first.count * first.rows * first.columns;
  std::vector<Gemm> calls;
  for (std::int64_t call = 0, all = count_elements(extents) / per_call; call < all; ++call) {
    Gemm& gemm = calls.emplace_back(first);
    gemm.product += call * per_call;
    std::int64_t rest = call;
    for (std::size_t axis = outer; axis-- > 0; rest /= extents[axis]) {
      gemm.left += rest % extents[axis] * left_strides[axis];
      gemm.right += rest % extents[axis] * right_strides[axis];
    }
  }
  return calls;
}

void multiply_doubles(Operator& op, const MatmulShapes& shapes, const Tensor& left,
                      const Tensor& right, const Tensor& output) {
  const RunGemm run = load_mkl();
  const auto values = [](const Tensor& tensor) {
    return static_cast<double*>(tensor.block()->address);
  };
  Queue& queue = Queue::current();
  for (const Gemm& gemm : plan_gemms(shapes, values(left), values(right), values(output))) {
    queue.launch(op, {left.block(), right.block()}, {output.block()},
                 [&](const Events& after) { return run(queue.native(), gemm, after); });
  }
}

void multiply_floats(Operator& op, const MatmulShapes& shapes, const Tensor& left,
                     const Tensor& right, const Tensor& output) {
  launch_primitive(
      op, {}, {{DNNL_ARG_SRC, &left}, {DNNL_ARG_WEIGHTS, &right}, {DNNL_ARG_DST, &output}},
      [&](const auto& engine, const auto& attributes) {
        return dnnl::matmul::primitive_desc(engine, dense(shapes.left), dense(shapes.right),
                                            dense(shapes.product), attributes);
      });
}

}  // namespace

Tensor matmul(const Tensor& left, const Tensor& right) {
  const bool doubles = left.dtype() == DType::f64;
  const auto body = [&](Operator& op) {
    if (right.dtype() != left.dtype()) throw DTypeError("the dtypes differ");
    if (doubles && !Device::get().device.has(sycl::aspect::fp64)) {
      throw std::runtime_error(get_device_name() + " has no FP64: use float32");
    }
    const MatmulShapes shapes(left.shape(), right.shape());
    Tensor output(shapes.result, left.dtype());
    if (output.size() == 0) return output;
    if (left.size() == 0) {
      fill_with_zeros(output);  // each element is a sum of no terms
    } else {
      (doubles ? multiply_doubles : multiply_floats)(op, shapes, left, right, output);
    }
    return output;
  };
  return Operator::run(doubles ? Library::mkl : Library::dnnl, "matmul", {left, right}, body);
}

}  // namespace xpurt

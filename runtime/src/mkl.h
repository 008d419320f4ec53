// oneMKL is optional, so its calls are in a library of their own, loaded on first use.
#pragma once

#include <cstdint>
#include <sycl/queue.hpp>
#include <vector>

namespace xpurt {

/// `count` products of dense, row-major matrices. The results lie one after another.
struct Gemm {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t inner;
  std::int64_t count;
  const double* left;
  std::int64_t left_stride;
  const double* right;
  std::int64_t right_stride;
  double* product;
};

using RunGemm = sycl::event (*)(sycl::queue&, const Gemm&, const std::vector<sycl::event>& after);

/// Throws std::runtime_error, saying what to install, if oneMKL is missing.
RunGemm load_mkl();

}  // namespace xpurt

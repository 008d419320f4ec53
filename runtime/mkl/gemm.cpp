// The only code that calls oneMKL.
#include <xpurt/export.h>

#include <oneapi/mkl/blas.hpp>

#include "../src/mkl.h"

namespace {

sycl::event run(sycl::queue& queue, const xpurt::Gemm& gemm,
                const std::vector<sycl::event>& after) {
  namespace blas = oneapi::mkl::blas::row_major;
  constexpr auto kAsStored = oneapi::mkl::transpose::nontrans;
  if (gemm.count == 1) {
    return blas::gemm(queue, kAsStored, kAsStored, gemm.rows, gemm.columns, gemm.inner, 1.0,
                      gemm.left, gemm.inner, gemm.right, gemm.columns, 0.0, gemm.product,
                      gemm.columns, after);
  }
  return blas::gemm_batch(queue, kAsStored, kAsStored, gemm.rows, gemm.columns, gemm.inner, 1.0,
                          gemm.left, gemm.inner, gemm.left_stride, gemm.right, gemm.columns,
                          gemm.right_stride, 0.0, gemm.product, gemm.columns,
                          gemm.rows * gemm.columns, gemm.count, after);
}

}  // namespace

extern "C" XPURT_API const xpurt::RunGemm xpurt_run_gemm = run;

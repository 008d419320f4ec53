// Operators that are our own kernels. They are OpenCL C, built on first use, so that any C++
// compiler can build the runtime.
#include <CL/cl.h>
#include <logcore/log.h>
#include <xpurt/ops.h>

#include <sycl/backend/opencl.hpp>

#include "device.h"

namespace xpurt {
namespace {

using logcore::field;

constexpr const char* kAbsSource = R"(
  kernel void run(global const float* input, global float* output, ulong size) {
    const size_t index = get_global_id(0);
    if (index < size) output[index] = fabs(input[index]);
  })";

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error(fmt::format("{} failed with OpenCL error {}", call, status));
  }
}

/// Builds the kernel called `run`. SYCL retains each handle that it gives out or is given.
sycl::kernel build_kernel(const char* op, const char* source) {
  IPEX_SCOPE(INFO, "RUNTIME", "sycl", "build", field("op", op), field("device", kDeviceLabel));
  const sycl::context& context = Device::get().context;
  const Owned<cl_context> native(sycl::get_native<sycl::backend::opencl>(context),
                                 clReleaseContext);
  cl_int status = CL_SUCCESS;
  const Owned<cl_program> program(
      clCreateProgramWithSource(native.get(), 1, &source, nullptr, &status), clReleaseProgram);
  check(status, "clCreateProgramWithSource");
  check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
  const Owned<cl_kernel> kernel(clCreateKernel(program.get(), "run", &status), clReleaseKernel);
  check(status, "clCreateKernel");
  return sycl::make_kernel<sycl::backend::opencl>(kernel.get(), context);
}

/// A round number of work items, since the driver's work-group size must divide it.
sycl::range<1> work_items(std::uint64_t size) {
  constexpr std::uint64_t kMultiple = 1024;
  return {(size + kMultiple - 1) / kMultiple * kMultiple};
}

}  // namespace

Tensor abs(const Tensor& input) {
  return Operator::run(Library::sycl, "abs", {input}, [&](Operator& op) {
    op.require_float32();
    Tensor output(input.shape());
    if (output.size() == 0) return output;
    // Never destroyed, like the device.
    static const auto* const kernel = new sycl::kernel(build_kernel("abs", kAbsSource));
    Queue& queue = Queue::current();
    queue.launch(op, {input.block()}, {output.block()}, [&](const Events& after) {
      return queue.native().submit([&](sycl::handler& handler) {
        const auto size = static_cast<std::uint64_t>(input.size());
        handler.depends_on(after);
        handler.set_args(input.block()->address, output.block()->address, size);
        handler.parallel_for(work_items(size), *kernel);
      });
    });
    return output;
  });
}

}  // namespace xpurt

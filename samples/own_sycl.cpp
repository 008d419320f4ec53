// A program with its own SYCL queue and oneDNN primitive, where three calls now write records.
//
//   g++ samples/own_sycl.cpp $(pylog config --cflags --libs) $(python -m xpurt --cflags --sycl)
//   IPEX_LOG_LEVEL=DEBUG ./a.out
#include <xpurt/logged/dnnl.h>

#include <iostream>

int main() try {
  constexpr std::int64_t kSide = 64;
  constexpr std::size_t kCount = kSide * kSide;
  sycl::queue queue({sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()});
  const auto engine = dnnl::sycl_interop::make_engine(queue.get_device(), queue.get_context());
  const auto stream = dnnl::sycl_interop::make_stream(engine, queue);

  auto* const values = sycl::malloc_shared<float>(2 * kCount, queue);
  const dnnl::memory::desc square({kSide, kSide}, dnnl::memory::data_type::f32, {kSide, 1});
  const dnnl::memory input(square, engine, values);
  const dnnl::memory output(square, engine, values + kCount);
  const dnnl::matmul matmul({engine, square, square, square});

  const auto fill = [&](sycl::handler& handler) { handler.fill(values, 2.0F, kCount); };
  xpurt::logged::submit(queue, "fill_with_twos", fill);
  xpurt::logged::execute(
      matmul, stream, {{DNNL_ARG_SRC, input}, {DNNL_ARG_WEIGHTS, input}, {DNNL_ARG_DST, output}});
  xpurt::logged::wait(queue);

  std::cout << values[kCount] << '\n';
  sycl::free(values, queue);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

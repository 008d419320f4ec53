// Times operators of the runtime beside the oneDNN calls that they stand for, in turns. It prints
// a line for each: its name, then the runtime's and the direct call's microseconds of each round.
#include <xpurt/runtime.h>

#include <chrono>
#include <functional>
#include <iostream>
#include <oneapi/dnnl/dnnl_sycl.hpp>

namespace {

using Work = std::function<void()>;

/// oneDNN at its cheapest: the primitive, the memory and the arguments are made once, and the queue
/// has no profiling.
class Direct {
 public:
  Work relu(const xpurt::Shape& shape) {
    const dnnl::memory::desc layout = dense(shape);
    const dnnl::eltwise_forward primitive({engine_, dnnl::prop_kind::forward_inference,
                                           dnnl::algorithm::eltwise_relu, layout, layout, 0.0F});
    return bind(primitive, {{DNNL_ARG_SRC, zeros(layout)}, {DNNL_ARG_DST, zeros(layout)}});
  }

  Work matmul(const xpurt::Shape& shape) {
    const dnnl::memory::desc layout = dense(shape);
    const dnnl::memory input = zeros(layout);
    return bind(dnnl::matmul({engine_, layout, layout, layout}),
                {{DNNL_ARG_SRC, input}, {DNNL_ARG_WEIGHTS, input}, {DNNL_ARG_DST, zeros(layout)}});
  }

  void wait() { stream_.wait(); }

 private:
  static dnnl::memory::desc dense(const xpurt::Shape& shape) {
    return {shape, dnnl::memory::data_type::f32, dnnl::memory::dims()};
  }

  dnnl::memory zeros(const dnnl::memory::desc& layout) {
    dnnl::memory memory(layout, engine_);
    queue_.memset(memory.get_data_handle(), 0, layout.get_size()).wait();
    return memory;
  }

  Work bind(const dnnl::primitive& primitive, const std::unordered_map<int, dnnl::memory>& roles) {
    return [this, primitive, roles] { primitive.execute(stream_, roles); };
  }

  sycl::queue queue_{sycl::property::queue::in_order()};
  dnnl::engine engine_ = dnnl::sycl_interop::make_engine(queue_.get_device(), queue_.get_context());
  dnnl::stream stream_ = dnnl::sycl_interop::make_stream(engine_, queue_);
};

double microseconds_a_call(const Work& work, const Work& wait, int calls_a_wait) {
  constexpr std::chrono::milliseconds kRound(10);
  const auto start = std::chrono::steady_clock::now();
  std::chrono::duration<double, std::micro> elapsed{};
  int calls = 0;
  for (; elapsed < kRound; calls += calls_a_wait) {
    for (int call = 0; call < calls_a_wait; ++call) work();
    wait();
    elapsed = std::chrono::steady_clock::now() - start;
  }
  return elapsed.count() / calls;
}

void compare(const std::string& name, const Work& ours, const Work& wait_for_ours, Direct& direct,
             const Work& theirs) {
  constexpr int kRounds = 51;
  for (const int calls_a_wait : {1, 32}) {
    std::cout << name << ", " << calls_a_wait << " a wait";
    for (int round = 0; round < kRounds; ++round) {
      std::cout << '\t' << microseconds_a_call(ours, wait_for_ours, calls_a_wait) << '\t'
                << microseconds_a_call(theirs, [&] { direct.wait(); }, calls_a_wait);
    }
    std::cout << '\n';
  }
}

xpurt::Tensor zeros(const xpurt::Shape& shape) {
  return xpurt::Tensor::from_host(std::vector<float>(shape[0] * shape[1]).data(), shape);
}

}  // namespace

int main() try {
  const xpurt::Tensor tiny = zeros({1, 4});
  const xpurt::Tensor square = zeros({256, 256});
  Direct direct;
  for (const xpurt::Tensor& x : {tiny, square}) {
    compare(
        "relu " + xpurt::describe(x.shape()), [&] { xpurt::relu(x); }, xpurt::synchronize, direct,
        direct.relu(x.shape()));
  }
  compare(
      "matmul " + xpurt::describe(square.shape()), [&] { xpurt::matmul(square, square); },
      xpurt::synchronize, direct, direct.matmul(square.shape()));
  // A control. SYCL's thread falls asleep if the next tiny launch comes even this much later.
  const Work relu = direct.relu(tiny.shape());
  const auto delayed = [&] {
    relu();
    const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(200);
    while (std::chrono::steady_clock::now() < end) {
    }
  };
  compare("direct tiny relu + 0.2 us", delayed, [&] { direct.wait(); }, direct, relu);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// A dense layer on the operator runtime, with records of our own among the runtime's.
//
//   g++ samples/runtime_ops.cpp $(pylog config --cflags --libs) $(python -m xpurt --cflags --libs)
//   IPEX_LOG_LEVEL=INFO ./a.out
#include <logcore/log.h>
#include <xpurt/runtime.h>

#include <array>
#include <iostream>

namespace {

xpurt::Tensor dense_layer(const xpurt::Tensor& input) {
  constexpr std::array<float, 6> kWeight{1, -1, 2, -2, 3, -3};
  constexpr std::array<float, 2> kBias{0.5, 0.25};
  IPEX_SCOPE(INFO, "APP", "model", "dense_layer");
  const auto weight = xpurt::Tensor::from_host(kWeight.data(), {3, 2});
  const auto bias = xpurt::Tensor::from_host(kBias.data(), {2});
  return xpurt::abs(xpurt::add(xpurt::matmul(input, weight), bias));
}

}  // namespace

int main() try {
  constexpr std::array<float, 3> kInput{1, 2, 3};
  std::array<float, 2> output{};
  dense_layer(xpurt::Tensor::from_host(kInput.data(), {1, 3})).to_host(output.data());
  IPEX_INFO_LOG("APP", "model", "{} bytes are cached", xpurt::memory_reserved());
  std::cout << output[0] << ' ' << output[1] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

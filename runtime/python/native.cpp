// The Python binding. Whatever can wait for the device releases the GIL.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <unistd.h>
#include <xpurt/caller.h>
#include <xpurt/runtime.h>

#include <variant>

namespace {

namespace py = pybind11;
using py::literals::operator""_a;
using xpurt::Pair;
using xpurt::Tensor;

std::vector<std::string> python_stack() {
  constexpr std::size_t kDeepest = 16;
  const py::object encode = py::module_::import("os").attr("fsencode");
  std::vector<std::string> places;
  py::object frame =
      py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  for (; frame && !frame.is_none() && places.size() < kDeepest; frame = frame.attr("f_back")) {
    const py::str place =
        py::str("{}:{}").format(frame.attr("f_code").attr("co_filename"), frame.attr("f_lineno"));
    places.push_back(encode(place).cast<std::string>());
  }
  return places;
}

struct FromPython : xpurt::Caller {
  FromPython() : Caller(python_stack) {}
};

/// Like py::gil_scoped_release, but safe in a daemon thread. Python before 3.14 unwinds one that
/// wants the GIL back during exit, which aborts the process from inside a destructor.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      while (true) pause();
    }
  }

 private:
  FromPython caller_;  // found while the GIL is still held
  PyThreadState* thread_ = PyEval_SaveThread();
};

using IntOrPair = std::variant<std::int64_t, Pair>;

Pair to_pair(const IntOrPair& given) {
  if (const auto* both = std::get_if<std::int64_t>(&given)) return {*both, *both};
  return std::get<Pair>(given);
}

Tensor from_numpy(const py::array& array) {
  if (array.dtype().num() != py::dtype::of<float>().num()) {
    throw py::type_error("tensors are float32, not " + std::string(py::str(array.dtype())) +
                         ": convert the array with .astype(numpy.float32)");
  }
  // Copies only if the strides or the byte order need it.
  const py::array_t<float, py::array::c_style> dense(array);
  const xpurt::Shape shape(dense.shape(), dense.shape() + dense.ndim());
  const float* values = dense.data();
  const WithoutGil released;
  return Tensor::from_host(values, shape);
}

py::array_t<float> to_numpy(const Tensor& tensor) {
  py::array_t<float> array(tensor.shape());
  float* values = array.mutable_data();
  {
    const WithoutGil released;
    tensor.to_host(values);
  }
  return array;
}

Tensor conv2d(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
              const IntOrPair& stride, const IntOrPair& padding, const IntOrPair& dilation,
              std::int64_t groups) {
  return xpurt::conv2d(input, weight, bias,
                       {to_pair(stride), to_pair(padding), to_pair(dilation), groups});
}

template <auto Pool>
Tensor pool2d(const Tensor& input, const IntOrPair& kernel_size,
              const std::optional<IntOrPair>& stride, const IntOrPair& padding) {
  return Pool(input,
              {to_pair(kernel_size), to_pair(stride.value_or(kernel_size)), to_pair(padding)});
}

constexpr py::call_guard<WithoutGil> kReleasesGil;

void bind_tensor(py::module_& module) {
  py::class_<Tensor>(module, "Tensor", "An array of float32 on the device. See from_numpy.")
      .def_property_readonly("shape",
                             [](const Tensor& self) { return py::tuple(py::cast(self.shape())); })
      .def("numpy", to_numpy, "Wait for the values, and copy them into a new array.")
      .def("reshape", &Tensor::reshape, "shape"_a, py::call_guard<FromPython>(),
           "The same memory under another shape. One dimension may be -1.")
      .def("__repr__",
           [](const Tensor& self) { return "<Tensor " + xpurt::describe(self.shape()) + ">"; });
  module.def("from_numpy", from_numpy, "array"_a, "Copy a float32 array to the device.");
}

void bind_operators(py::module_& module) {
  module.def("abs", xpurt::abs, "input"_a, kReleasesGil, "The magnitude of each element.");
  module.def("relu", xpurt::relu, "input"_a, kReleasesGil, "Each element, or 0 if it is less.");
  module.def("add", xpurt::add, "left"_a, "right"_a, kReleasesGil, "Add, with broadcasting.");
  module.def("matmul", xpurt::matmul, "left"_a, "right"_a, kReleasesGil,
             "Multiply vectors, matrices or batches of matrices.");
  module.def("softmax", xpurt::softmax, "input"_a, "dim"_a = -1, kReleasesGil,
             "Turn the scores along one dimension into probabilities.");
  module.def("batch_norm", xpurt::batch_norm, "input"_a, "mean"_a, "variance"_a, "weight"_a,
             "bias"_a, "eps"_a = xpurt::kBatchNormEpsilon, kReleasesGil,
             "Normalise each channel of [N,C,...] with the given statistics.");
  module.def("conv2d", conv2d, "input"_a, "weight"_a, "bias"_a = py::none(), "stride"_a = 1,
             "padding"_a = 0, "dilation"_a = 1, "groups"_a = 1, kReleasesGil,
             "Convolve [N,C,H,W] with [O,C/groups,kH,kW].");
  module.def("max_pool2d", pool2d<xpurt::max_pool2d>, "input"_a, "kernel_size"_a,
             "stride"_a = py::none(), "padding"_a = 0, kReleasesGil,
             "The largest value of each window of [N,C,H,W].");
  module.def("avg_pool2d", pool2d<xpurt::avg_pool2d>, "input"_a, "kernel_size"_a,
             "stride"_a = py::none(), "padding"_a = 0, kReleasesGil,
             "The mean of each window of [N,C,H,W]. Padding counts as zeros.");
}

void bind_device(py::module_& module) {
  module.def("get_device_name", xpurt::get_device_name, kReleasesGil, "As its driver gives it.");
  module.def("synchronize", xpurt::synchronize, kReleasesGil, "Wait for all launched work.");
  module.def("memory_allocated", xpurt::memory_allocated, kReleasesGil, "Bytes that tensors use.");
  module.def("memory_reserved", xpurt::memory_reserved, kReleasesGil,
             "Bytes taken from the device, cached blocks included.");
  module.def("empty_cache", xpurt::empty_cache, kReleasesGil,
             "Wait for the device, then give the cached blocks back to it.");
  module.def("get_memory_cap", xpurt::get_memory_cap, kReleasesGil,
             "The most bytes that may be reserved.");
  module.def("set_memory_cap", xpurt::set_memory_cap, "bytes"_a, kReleasesGil,
             "Limit the bytes reserved. None restores the device's memory size.");
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  bind_tensor(module);
  bind_operators(module);
  bind_device(module);
}

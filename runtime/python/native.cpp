// The Python binding. Whatever can wait for the device releases the GIL.
#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <xpurt/runtime.h>

#include <deque>
#include <variant>

#include "without_gil.h"

namespace {

namespace py = pybind11;
using py::literals::operator""_a;
using xpurt::DType;
using xpurt::Pair;
using xpurt::Tensor;
using xpurt::python::FromPython;
using xpurt::python::WithoutGil;

using IntOrPair = std::variant<std::int64_t, Pair>;

Pair to_pair(const IntOrPair& given) {
  if (const auto* both = std::get_if<std::int64_t>(&given)) return {*both, *both};
  return std::get<Pair>(given);
}

template <class Element>
Tensor copy_from(const py::array& array) {
  // Copies only if the strides or the byte order need it.
  const py::array_t<Element, py::array::c_style> dense(array);
  const xpurt::Shape shape(dense.shape(), dense.shape() + dense.ndim());
  const Element* values = dense.data();
  const WithoutGil released;
  return Tensor::from_host(values, shape);
}

Tensor from_numpy(const py::array& array) {
  if (array.dtype().num() == py::dtype::of<float>().num()) return copy_from<float>(array);
  if (array.dtype().num() == py::dtype::of<double>().num()) return copy_from<double>(array);
  throw py::type_error("tensors are float64 or float32, not " +
                       std::string(py::str(array.dtype())) +
                       ": convert the array with .astype(numpy.float32)");
}

template <class Element>
py::array copy_of(const Tensor& tensor) {
  py::array_t<Element> array(tensor.shape());
  Element* values = array.mutable_data();
  {
    const WithoutGil released;
    tensor.to_host(values);
  }
  return std::move(array);
}

py::array to_numpy(const Tensor& tensor) {
  return tensor.dtype() == DType::f32 ? copy_of<float>(tensor) : copy_of<double>(tensor);
}

py::dtype dtype_of(const Tensor& tensor) {
  return tensor.dtype() == DType::f32 ? py::dtype::of<float>() : py::dtype::of<double>();
}

void translate_dtype_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const xpurt::DTypeError& error) {
    py::set_error(PyExc_TypeError, error.what());
  }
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
  py::class_<Tensor>(module, "Tensor", "An array of floats on the device. See from_numpy.")
      .def_property_readonly("shape",
                             [](const Tensor& self) { return py::tuple(py::cast(self.shape())); })
      .def_property_readonly("dtype", dtype_of)
      .def("numpy", to_numpy, "Wait for the values, and copy them into a new array.")
      .def("reshape", &Tensor::reshape, "shape"_a, py::call_guard<FromPython>(),
           "The same memory under another shape. One dimension may be -1.")
      .def("__repr__", [](const Tensor& self) {
        return "<Tensor " + xpurt::describe(self.shape(), name_of(self.dtype())) + ">";
      });
  module.def("from_numpy", from_numpy, "array"_a, "Copy a float32 or float64 array to the device.");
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

/// A thread's open `with` blocks. One stream may be in several, on several threads.
thread_local std::deque<xpurt::StreamGuard> entered_streams;

void bind_streams(py::module_& module) {
  using xpurt::Stream;
  py::class_<Stream>(module, "Stream", "A labelled queue. In `with`, this thread launches on it.")
      .def_property_readonly("label", &Stream::label)
      .def("synchronize", &Stream::synchronize, kReleasesGil, "Wait for this stream's work.")
      .def("__enter__",
           [](const py::object& self) {
             entered_streams.emplace_back(self.cast<const Stream&>());
             return self;
           })
      .def("__exit__",
           [](const Stream&, const py::args&) {
             if (entered_streams.empty()) throw std::runtime_error("this thread is in no stream");
             entered_streams.pop_back();
           })
      .def("__repr__",
           [](const Stream& self) { return py::str("<Stream {!r}>").format(self.label()); });
  module.def(
      "stream",
      [](const std::string& label, int priority, std::optional<int> cores, bool parallel) {
        return Stream(label, {priority, cores, parallel});
      },
      "label"_a, "priority"_a = 0, "cores"_a = py::none(), "parallel"_a = false, kReleasesGil,
      "The queue of this label, made on first use. `cores` limits its operators' threads.");
}

void set_fp32_math_mode(const py::handle& given) {
  const auto text = py::str(given).attr("encode")("utf-8", "backslashreplace").cast<std::string>();
  const xpurt::FP32MathMode mode = xpurt::parse_fp32_math_mode(text);
  xpurt::set_fp32_math_mode(mode);
  // Where spawned children find it.
  py::module_::import("os").attr("environ")["IPEX_FP32_MATH_MODE"] = name_of(mode);
}

void bind_math_mode(py::module_& module) {
  using xpurt::FP32MathMode;
  py::native_enum<FP32MathMode>(module, "FP32MathMode", "enum.IntEnum")
      .value("FP32", FP32MathMode::FP32)
      .value("TF32", FP32MathMode::TF32)
      .value("BF32", FP32MathMode::BF32)
      .finalize();
  module.def("get_fp32_math_mode", xpurt::get_fp32_math_mode,
             "How far float32 convolutions and matrix products may round their inputs.");
  module.def("set_fp32_math_mode", set_fp32_math_mode, "mode"_a,
             "Take an FP32MathMode, or its name or number.");
}

void bind_properties(py::module_& module) {
  using xpurt::DeviceProperties;
  py::class_<DeviceProperties>(module, "DeviceProperties")
      .def_readonly("name", &DeviceProperties::name)
      .def_readonly("type", &DeviceProperties::type)
      .def_readonly("platform_name", &DeviceProperties::platform_name)
      .def_readonly("driver_version", &DeviceProperties::driver_version)
      .def_readonly("total_memory", &DeviceProperties::total_memory)
      .def_readonly("max_compute_units", &DeviceProperties::max_compute_units)
      .def_readonly("has_fp64", &DeviceProperties::has_fp64)
      .def("__repr__", [](const py::object& self) {
        return py::str(
                   "DeviceProperties(name={0.name!r}, type={0.type!r}, "
                   "platform_name={0.platform_name!r}, driver_version={0.driver_version!r}, "
                   "total_memory={0.total_memory}, max_compute_units={0.max_compute_units}, "
                   "has_fp64={0.has_fp64})")
            .format(self);
      });
  module.def("device_count", xpurt::device_count, kReleasesGil, "How many devices could be used.");
  module.def("get_device_properties", xpurt::get_device_properties, "device"_a = 0, kReleasesGil,
             "What a device is and has. Operators run on device 0.");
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
  py::register_exception_translator(translate_dtype_error);
  bind_tensor(module);
  bind_operators(module);
  bind_streams(module);
  bind_math_mode(module);
  bind_properties(module);
  bind_device(module);
}

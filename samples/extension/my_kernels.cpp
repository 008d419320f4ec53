#include <logcore/log.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <numeric>
#include <vector>

namespace py = pybind11;

namespace {

double total(const std::vector<double>& values) {
  IPEX_SCOPE(INFO, "OPS", "my_kernels", "total", logcore::field("n", values.size()));
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

PYBIND11_MODULE(my_kernels, module) {
  // Without the GIL, since a record to the console may wait for a reader that needs it.
  const py::call_guard<py::gil_scoped_release> without_gil;
  module.def("total", total, without_gil);
  module.def("quieten", [] { logcore::set_log_level("WARN"); }, without_gil);
}

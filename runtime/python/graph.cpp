// The binding of graph.h. Host memory comes as addresses, since NumPy has no bfloat16.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <xpurt/graph.h>

#include "checksums.h"
#include "without_gil.h"

namespace {

namespace py = pybind11;
using py::literals::operator""_a;
using xpurt::graph::Buffer;
using xpurt::graph::Op;
using xpurt::graph::Partition;
using xpurt::graph::Port;
using xpurt::graph::Workspace;
using xpurt::python::Checksums;

template <class Body>
auto without_gil(const Body& body) {
  const xpurt::python::WithoutGil released;
  return body();
}

char* at(std::uintptr_t address) { return reinterpret_cast<char*>(address); }

void bind_descriptions(py::module_& module) {
  py::class_<Port>(module, "Port")
      .def(py::init<std::size_t, std::string, xpurt::Shape, std::optional<xpurt::Shape>,
                    std::optional<std::size_t>>(),
           "id"_a, "dtype"_a, "shape"_a, "strides"_a = py::none(), "layout_id"_a = py::none())
      .def_readonly("id", &Port::id)
      .def_readonly("dtype", &Port::dtype)
      .def_readonly("shape", &Port::shape)
      .def_readonly("strides", &Port::strides)
      .def_readonly("layout_id", &Port::layout_id)
      .def_property_readonly("bytes", &Port::bytes);
  py::class_<Op>(module, "Op")
      .def(py::init<std::string, std::vector<Port>, std::vector<Port>, decltype(Op::attributes)>(),
           "kind"_a, "inputs"_a, "outputs"_a, "attributes"_a);
}

void bind_buffer(py::module_& module) {
  py::class_<Workspace>(module, "Workspace").def(py::init());
  py::class_<Buffer>(module, "Buffer")
      .def_static("from_host",
                  [](std::uintptr_t address, const Port& port) {
                    return without_gil([&] { return Buffer::from_host(at(address), port); });
                  })
      .def("to_host",
           [](const Buffer& self, std::uintptr_t address, const Port& port) {
             without_gil([&] { self.to_host(at(address), port); });
           })
      .def("is_within", &Buffer::is_within, py::call_guard<xpurt::python::WithoutGil>())
      .def("after", &Buffer::after);
  py::class_<Checksums>(module, "Checksums")
      .def(py::init<std::vector<std::uintptr_t>, std::vector<std::size_t>>())
      .def("result", &Checksums::result, py::call_guard<xpurt::python::WithoutGil>());
}

void bind_partition(py::module_& module) {
  py::class_<Partition>(module, "Partition")
      .def(py::init([](const std::string& name, const std::vector<Op>& ops) {
        return without_gil([&] { return Partition(name, ops); });
      }))
      .def_property_readonly("inputs", [](const Partition& self) { return self.inputs(); })
      .def_property_readonly("output", [](const Partition& self) { return self.output(); })
      .def("run", [](const Partition& self, Workspace& workspace, const py::args& given) {
        const auto inputs = given.cast<std::vector<Buffer>>();
        return without_gil([&] { return self.run(inputs, workspace); });
      });
  module.def("find_partitions", [](const std::vector<Op>& ops) {
    return without_gil([&] { return xpurt::graph::find_partitions(ops); });
  });
}

}  // namespace

PYBIND11_MODULE(_graph, module) {
  bind_descriptions(module);
  bind_buffer(module);
  bind_partition(module);
}

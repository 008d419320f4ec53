// The binding of graph.h. Host memory comes as addresses, since NumPy has no bfloat16.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <xpurt/graph.h>

#include <cstring>
#include <string_view>

namespace {

namespace py = pybind11;
using py::literals::operator""_a;
using namespace xpurt::graph;

constexpr py::call_guard<py::gil_scoped_release> kReleasesGil;

/// An address and a number of bytes.
using HostRange = std::pair<std::uintptr_t, std::size_t>;

/// A hash of the whole range if it is short, or else of evenly spaced pieces of it.
std::size_t fingerprint(std::uintptr_t address, std::size_t bytes) {
  constexpr std::size_t kPieces = 32;
  constexpr std::size_t kPieceSize = 32;
  constexpr std::size_t kShort = 4096;
  const auto* start = reinterpret_cast<const char*>(address);
  const std::hash<std::string_view> hash;
  if (bytes <= kShort) return hash({start, bytes});
  std::array<char, kPieces * kPieceSize> pieces;
  const std::size_t step = (bytes - kPieceSize) / (kPieces - 1);
  for (std::size_t piece = 0; piece < kPieces; ++piece) {
    std::memcpy(&pieces[piece * kPieceSize], start + piece * step, kPieceSize);
  }
  return hash({pieces.data(), pieces.size()});
}

}  // namespace

PYBIND11_MODULE(_graph, module) {
  py::class_<Port>(module, "Port")
      .def(py::init<std::size_t, std::string, xpurt::Shape, std::optional<xpurt::Shape>,
                    std::optional<std::size_t>>(),
           "id"_a, "dtype"_a, "shape"_a, "strides"_a = py::none(), "layout_id"_a = py::none())
      .def_readonly("id", &Port::id)
      .def_readonly("dtype", &Port::dtype)
      .def_readonly("shape", &Port::shape)
      .def_readonly("strides", &Port::strides)
      .def_readonly("layout_id", &Port::layout_id);

  py::class_<Op>(module, "Op")
      .def(py::init<std::string, std::vector<Port>, std::vector<Port>,
                    std::map<std::string, Attribute>>(),
           "kind"_a, "inputs"_a, "outputs"_a, "attributes"_a);

  py::class_<Buffer>(module, "Buffer")
      .def_static(
          "from_host",
          [](std::uintptr_t address, std::size_t bytes, const Port& port) {
            return Buffer::from_host(reinterpret_cast<const void*>(address), bytes, port);
          },
          kReleasesGil)
      .def(
          "to_host",
          [](const Buffer& self, std::uintptr_t address, std::size_t bytes, const Port& port) {
            self.to_host(reinterpret_cast<void*>(address), bytes, port);
          },
          kReleasesGil)
      .def("after", &Buffer::from);

  py::class_<Partition>(module, "Partition")
      .def(py::init([](const std::string& name, const std::vector<Op>& ops) {
        const py::gil_scoped_release released;
        return Partition(name, ops);
      }))
      .def_property_readonly("inputs", &Partition::inputs, py::return_value_policy::copy)
      .def_property_readonly("output", &Partition::output, py::return_value_policy::copy)
      .def("run", &Partition::run, kReleasesGil);

  module.def("find_partitions", find_partitions, kReleasesGil);
  module.def("fingerprint", fingerprint);
}

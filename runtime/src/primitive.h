// Builds, caches and launches oneDNN primitives.
#pragma once

#include <functional>
#include <oneapi/dnnl/dnnl.hpp>

#include "operator.h"

namespace xpurt {

/// Dense, row-major floats. oneDNN has no scalars, so one is a vector of one.
dnnl::memory::desc dense(const Shape& shape);

/// Lets oneDNN choose the layout. Such an argument is reordered on its way in or out.
dnnl::memory::desc any_layout(const Shape& shape);

/// A tensor in its role, such as DNNL_ARG_SRC. A null one is left out.
struct Argument {
  int role;
  const Tensor* tensor;
};

using Describe =
    std::function<dnnl::primitive_desc(const dnnl::engine&, const dnnl::primitive_attr&)>;

/// Launches the primitive for this operator, its input shapes and `options`, which must hold
/// whatever else `describe` depends on. `describe` is called only if that one is not cached.
void launch_primitive(Operator& op, logcore::Span<std::int64_t> options,
                      logcore::Span<Argument> arguments, const Describe& describe);

}  // namespace xpurt

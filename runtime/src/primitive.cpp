#include "primitive.h"

#include <logcore/log.h>

#include <map>
#include <mutex>

#include "device.h"

namespace xpurt {
namespace {

using logcore::field;

/// How a primitive wants one of its arguments.
struct Layout {
  dnnl::memory::desc wanted;
  dnnl::memory::desc stored;
  dnnl::primitive reorder;  // between the two, or empty if they are the same
};

struct Primitive {
  dnnl::primitive primitive;
  dnnl::memory::desc scratchpad;
  std::map<int, Layout> layouts;  // by role
};

/// The operator's name, then its input shapes and options.
using Key = std::pair<std::string_view, std::vector<std::int64_t>>;

Key make_key(const Operator& op, logcore::Span<std::int64_t> options) {
  std::vector<std::int64_t> numbers(options.begin(), options.end());
  for (const Shape* shape : op.inputs()) {
    numbers.push_back(shape != nullptr ? static_cast<std::int64_t>(shape->size()) : -1);
    if (shape != nullptr) numbers.insert(numbers.end(), shape->begin(), shape->end());
  }
  return {op.label().name, std::move(numbers)};
}

class PrimitiveCache {
 public:
  std::shared_ptr<const Primitive> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = primitives_.find(key);
    return found != primitives_.end() ? found->second : nullptr;
  }

  void add(Key key, std::shared_ptr<const Primitive> primitive) {
    // Starting over is cheap: oneDNN itself keeps the code of the most recent primitives.
    constexpr std::size_t kCapacity = 1024;
    const std::lock_guard lock(mutex_);
    if (primitives_.size() == kCapacity) {
      IPEX_INFO_LOG("RUNTIME", "dnnl", "clear_primitive_cache", field("primitives", kCapacity));
      primitives_.clear();
    }
    primitives_.emplace(std::move(key), std::move(primitive));
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const Primitive>> primitives_;
};

Layout find_layout(const dnnl::primitive_desc& description, int role) {
  const dnnl::memory::desc wanted = description.query_md(dnnl::query::exec_arg_md, role);
  const dnnl::memory::desc stored = dense(wanted.get_dims());
  if (wanted == stored) return {wanted, stored, {}};
  const dnnl::engine& engine = Device::get().engine;
  const bool output = role == DNNL_ARG_DST;
  const dnnl::reorder::primitive_desc reorder(engine, output ? wanted : stored, engine,
                                              output ? stored : wanted);
  return {wanted, stored, dnnl::reorder(reorder)};
}

std::shared_ptr<const Primitive> build(const Operator& op, logcore::Span<Argument> arguments,
                                       const Describe& describe) {
  logcore::Scope scope;
  if (const logcore::Channel channel = logcore::channel("RUNTIME", "dnnl"); channel.watched()) {
    scope.begin(channel, logcore::Level::info, "build",
                {field("op", op.label().name), field("inputs", op.describe_inputs()),
                 field("device", kDeviceLabel)});
  }
  dnnl::primitive_attr attributes;
  // Scratch memory then comes from our allocator, where the log and the cap see it.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  const dnnl::primitive_desc description = describe(Device::get().engine, attributes);
  if (scope.running()) scope.add({field("implementation", description.impl_info_str())});

  Primitive built{dnnl::primitive(description), description.scratchpad_desc(), {}};
  for (const auto& [role, tensor] : arguments) {
    if (tensor != nullptr) built.layouts.emplace(role, find_layout(description, role));
  }
  return std::make_shared<const Primitive>(std::move(built));
}

std::shared_ptr<const Primitive> find_or_build(const Operator& op,
                                               logcore::Span<std::int64_t> options,
                                               logcore::Span<Argument> arguments,
                                               const Describe& describe) {
  static auto* const cache = new PrimitiveCache;  // never destroyed, like the device
  Key key = make_key(op, options);
  if (auto cached = cache->find(key)) return cached;
  auto built = build(op, arguments, describe);
  cache->add(std::move(key), built);
  return built;
}

using Memories = std::unordered_map<int, dnnl::memory>;

dnnl::memory wrap(const dnnl::memory::desc& layout, void* address) {
  return dnnl::sycl_interop::make_memory(layout, Device::get().engine,
                                         dnnl::sycl_interop::memory_kind::usm, address);
}

/// oneDNN keeps the primitive and the memory objects until the work is done.
void execute(Operator& op, const dnnl::primitive& primitive, const Memories& memories) {
  Device& device = Device::get();
  device.queue.launch(op, [&](sycl::queue&) {
    return dnnl::sycl_interop::execute(primitive, device.stream, memories);
  });
}

/// Moves a tensor's values to or from `converted`, as the layout's reorder goes.
void reorder(const Layout& layout, const Argument& argument, const dnnl::memory& converted) {
  const auto body = [&](Operator& op) {
    const dnnl::memory stored = wrap(layout.stored, argument.tensor->data());
    const bool output = argument.role == DNNL_ARG_DST;
    execute(
        op, layout.reorder,
        {{DNNL_ARG_FROM, output ? converted : stored}, {DNNL_ARG_TO, output ? stored : converted}});
  };
  Operator::run(Library::dnnl, "reorder", {&argument.tensor->shape()}, body, Kind::inner);
}

}  // namespace

dnnl::memory::desc dense(const Shape& shape) {
  // Without strides, oneDNN takes the layout to be dense and row-major.
  return {shape.empty() ? Shape{1} : shape, dnnl::memory::data_type::f32, dnnl::memory::dims()};
}

dnnl::memory::desc any_layout(const Shape& shape) {
  return {shape, dnnl::memory::data_type::f32, dnnl::memory::format_tag::any};
}

void launch_primitive(Operator& op, logcore::Span<std::int64_t> options,
                      logcore::Span<Argument> arguments, const Describe& describe) {
  const std::shared_ptr<const Primitive> built = find_or_build(op, options, arguments, describe);
  std::vector<std::shared_ptr<void>> temporaries;
  const auto temporary = [&](const dnnl::memory::desc& layout) {
    temporaries.push_back(Device::get().allocator.allocate(layout.get_size()));
    return wrap(layout, temporaries.back().get());
  };

  Memories memories;
  if (built->scratchpad.get_size() > 0)
    memories[DNNL_ARG_SCRATCHPAD] = temporary(built->scratchpad);
  const Argument* converted_output = nullptr;
  for (const Argument& argument : arguments) {
    if (argument.tensor == nullptr) continue;
    const Layout& layout = built->layouts.at(argument.role);
    dnnl::memory& memory = memories[argument.role];
    if (!layout.reorder) {
      memory = wrap(layout.wanted, argument.tensor->data());
      continue;
    }
    memory = temporary(layout.wanted);
    if (argument.role == DNNL_ARG_DST) {
      converted_output = &argument;
    } else {
      reorder(layout, argument, memory);
    }
  }
  execute(op, built->primitive, memories);
  if (converted_output != nullptr) {
    reorder(built->layouts.at(DNNL_ARG_DST), *converted_output, memories.at(DNNL_ARG_DST));
  }
}

}  // namespace xpurt

#include "primitive.h"

#include <logcore/log.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "device.h"
#include "math_mode.h"

namespace xpurt {
namespace {

using logcore::field;

/// A memory descriptor with a number of its own, which is quicker to compare.
struct Numbered : dnnl::memory::desc {
  Numbered(dnnl::memory::desc layout)
      : desc(std::move(layout)), number(++count), size(get_size()) {}

  std::uint64_t number;
  std::size_t size;
  std::size_t offset = 0;  // in its block
  static inline std::atomic<std::uint64_t> count{0};
};

/// How a primitive wants one of its arguments.
struct Layout {
  Numbered wanted;
  Numbered stored;
  dnnl::primitive reorder;  // between the two, or empty if they are the same
};

struct Primitive {
  dnnl::primitive primitive;
  Numbered scratchpad;
  std::map<int, Layout> layouts;  // by role
  /// One block holds the scratchpad and the reordered arguments, but for the weights.
  std::size_t workspace_size = 0;

  void place_in_workspace(Numbered& layout) {
    layout.offset = workspace_size;
    workspace_size += (layout.size + kBlockAlignment - 1) / kBlockAlignment * kBlockAlignment;
  }
};

/// Bytes: the operator's name, then the math mode, its options and its input shapes.
void append_key(logcore::detail::Buffer& key, const Operator& op,
                logcore::Span<std::int64_t> options, FP32MathMode mode) {
  const auto append = [&](logcore::Span<std::int64_t> numbers) {
    key.append(
        {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(std::int64_t)});
  };
  key.append(op.label().name);
  key.push_back('\0');
  append({static_cast<std::int64_t>(mode)});
  append(options);
  for (const auto& [shape, dtype] : op.inputs()) {
    append({shape != nullptr ? static_cast<std::int64_t>(shape->size()) : -1});
    if (shape != nullptr) append(*shape);
  }
}

class PrimitiveCache {
 public:
  std::shared_ptr<const Primitive> find(std::string_view key) {
    const std::lock_guard lock(mutex_);
    const auto found = primitives_.find(key);
    return found != primitives_.end() ? found->second : nullptr;
  }

  void add(std::string_view key, std::shared_ptr<const Primitive> primitive) {
    // Starting over is cheap: oneDNN itself keeps the code of the most recent primitives.
    constexpr std::size_t kCapacity = 1024;
    const std::lock_guard lock(mutex_);
    if (primitives_.size() == kCapacity) {
      IPEX_INFO_LOG("RUNTIME", "dnnl", "clear_primitive_cache", field("primitives", kCapacity));
      primitives_.clear();
    }
    primitives_.emplace(key, std::move(primitive));
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Primitive>, std::less<>> primitives_;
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
                                       FP32MathMode mode, const Describe& describe) {
  logcore::Scope scope;
  if (const logcore::Channel channel = logcore::channel("RUNTIME", "dnnl"); channel.watched()) {
    scope.begin(channel, logcore::Level::info, "build",
                {field("op", op.label().name), field("inputs", op.describe_inputs().value()),
                 field("device", kDeviceLabel), field("math_mode", name_of(mode))});
  }
  dnnl::primitive_attr attributes;
  // Scratch memory then comes from our allocator, where the log and the cap see it.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_fpmath_mode(to_dnnl(mode));
  const dnnl::primitive_desc description = describe(Device::get().engine, attributes);
  if (scope.running()) scope.add({field("implementation", description.impl_info_str())});

  Primitive built{dnnl::primitive(description), description.scratchpad_desc(), {}};
  built.place_in_workspace(built.scratchpad);
  for (const auto& [role, tensor] : arguments) {
    if (tensor == nullptr) continue;
    Layout& layout = built.layouts.emplace(role, find_layout(description, role)).first->second;
    if (layout.reorder && role != DNNL_ARG_WEIGHTS) built.place_in_workspace(layout.wanted);
  }
  return std::make_shared<const Primitive>(std::move(built));
}

std::shared_ptr<const Primitive> find_or_build(const Operator& op,
                                               logcore::Span<std::int64_t> options,
                                               logcore::Span<Argument> arguments,
                                               const Describe& describe) {
  static auto* const cache = new PrimitiveCache;  // never destroyed, like the device
  const FP32MathMode mode = get_fp32_math_mode();
  logcore::detail::InlineBuffer<256> key;
  append_key(key, op, options, mode);
  if (auto cached = cache->find(key.view())) return cached;
  auto built = build(op, arguments, mode, describe);
  cache->add(key.view(), built);
  return built;
}

dnnl_memory_t view_of(Block& block, const Numbered& layout) {
  for (const auto& [number, view] : block.views) {
    if (number == layout.number) return view.get();
  }
  block.views.emplace_back(layout.number,
                           dnnl::sycl_interop::make_memory(
                               layout, Device::get().engine, dnnl::sycl_interop::memory_kind::usm,
                               static_cast<char*>(block.address) + layout.offset));
  return block.views.back().second.get();
}

/// The arguments of one launch. It allocates nothing, as a small operator takes two microseconds.
class Call {
 public:
  void bind(int role, const Numbered& layout, Block& block) {
    const bool written = role == DNNL_ARG_DST || role == DNNL_ARG_SCRATCHPAD;
    reads_.at(count_) = written ? nullptr : &block;
    writes_.at(count_) = written ? &block : nullptr;
    bound_.at(count_++) = {role, &layout, &block};
  }

  void launch(Operator& op, const dnnl::primitive& primitive) const {
    Queue::current().launch(op, {reads_.data(), count_}, {writes_.data(), count_},
                            [&](const Events& after) { return execute(primitive, after); });
  }

 private:
  static constexpr std::size_t kMostArguments = 8;
  static constexpr std::size_t kMostViews = 32;  // of one block
  struct Bound {
    int role;
    const Numbered* layout;
    Block* block;
  };

  /// oneDNN keeps the primitive and the views until the work is done.
  sycl::event execute(const dnnl::primitive& primitive, const Events& after) const {
    const logcore::Span<Bound> bound(bound_.data(), count_);
    for (const Bound& each : bound) {
      if (each.block->views.size() > kMostViews) each.block->views.clear();
    }
    std::array<dnnl_exec_arg_t, kMostArguments> arguments;
    std::transform(bound.begin(), bound.end(), arguments.begin(), [](const Bound& each) {
      return dnnl_exec_arg_t{each.role, view_of(*each.block, *each.layout)};
    });
    sycl::event event;
    dnnl::error::wrap_c_api(dnnl_sycl_interop_primitive_execute(
                                primitive.get(), Queue::current().dnnl_stream().get(),
                                static_cast<int>(count_), arguments.data(), &after, &event),
                            "oneDNN could not execute the primitive");
    return event;
  }

  std::array<Bound, kMostArguments> bound_;
  std::array<Usage*, kMostArguments> reads_;
  std::array<Usage*, kMostArguments> writes_;
  std::size_t count_ = 0;
};

/// Moves a tensor's values to or from `converted`, as the layout's reorder goes.
void reorder(const Layout& layout, const Argument& argument, Block& converted) {
  const auto body = [&](Operator& op) {
    const bool output = argument.role == DNNL_ARG_DST;
    Call call;
    call.bind(output ? DNNL_ARG_TO : DNNL_ARG_FROM, layout.stored, *argument.tensor->block());
    call.bind(output ? DNNL_ARG_FROM : DNNL_ARG_TO, layout.wanted, converted);
    call.launch(op, layout.reorder);
  };
  Operator::run(Library::dnnl, "reorder", {*argument.tensor}, body, Kind::inner);
}

/// Weights come again, so their copy in the primitive's layout is kept.
Buffer convert_weights(const Layout& layout, const Argument& weights) {
  Allocator& allocator = Device::get().allocator;
  Block& source = *weights.tensor->block();
  if (Buffer kept = allocator.find_copy(source, layout.stored, layout.wanted)) return kept;
  Buffer converted = allocator.allocate(layout.wanted.size);
  reorder(layout, weights, *converted);
  allocator.keep_copy(source, {layout.stored, layout.wanted}, converted);
  return converted;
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
  const Buffer workspace = Device::get().allocator.allocate(built->workspace_size);
  Call call;
  if (built->scratchpad.size > 0) call.bind(DNNL_ARG_SCRATCHPAD, built->scratchpad, *workspace);
  Buffer weights;
  const Argument* converted_output = nullptr;
  for (const Argument& argument : arguments) {
    if (argument.tensor == nullptr) continue;
    const Layout& layout = built->layouts.at(argument.role);
    Block* block = layout.reorder ? workspace.get() : argument.tensor->block();
    if (layout.reorder && argument.role == DNNL_ARG_DST) {
      converted_output = &argument;
    } else if (layout.reorder && argument.role == DNNL_ARG_WEIGHTS) {
      weights = convert_weights(layout, argument);
      block = weights.get();
    } else if (layout.reorder) {
      reorder(layout, argument, *workspace);
    }
    call.bind(argument.role, layout.wanted, *block);
  }
  call.launch(op, built->primitive);
  if (converted_output != nullptr) {
    reorder(built->layouts.at(DNNL_ARG_DST), *converted_output, *workspace);
  }
}

}  // namespace xpurt

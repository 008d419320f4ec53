// Partitions of oneDNN Graph, on the runtime's queues and allocator. The torch.compile backend is
// built on this. Errors and threads are as in runtime.h, but every call waits for its work.
#pragma once

#include <xpurt/tensor.h>

#include <map>
#include <optional>
#include <variant>

namespace xpurt::graph {

/// A tensor as oneDNN's `logical_tensor` describes it. With neither `strides` nor `layout_id`,
/// the layout is left to oneDNN.
struct Port {
  std::size_t id = 0;  // the ports of one value have the same
  std::string dtype;   // f32, bf16, s8 or u8
  Shape shape;
  std::optional<Shape> strides;
  std::optional<std::size_t> layout_id;  // a layout of oneDNN's own

  /// What a buffer must hold. Throws std::invalid_argument if the layout is left to oneDNN.
  XPURT_API std::size_t bytes() const;
};

using Attribute = std::variant<bool, std::int64_t, float, std::string, std::vector<std::int64_t>,
                               std::vector<float>>;

/// Kinds and attributes have the names that oneDNN Graph's manual gives them.
struct Op {
  std::string kind;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, Attribute> attributes;
};

/// The positions in `ops` of each group that oneDNN can run as one partition.
XPURT_API std::vector<std::vector<std::size_t>> find_partitions(const std::vector<Op>& ops);

/// Bytes on the device. Copies and slices share them.
class XPURT_API Buffer {
 public:
  Buffer() = default;
  /// The values are undefined.
  explicit Buffer(std::size_t bytes);

  /// Each copies `port.bytes()`.
  static Buffer from_host(const void* source, const Port& port);
  void to_host(void* target, const Port& port) const;
  /// Whether none of the port's values is NaN or has a magnitude above `limit`.
  bool is_within(const Port& port, float limit) const;

  /// What is left after `offset` bytes.
  Buffer after(std::size_t offset) const;

  void* data() const noexcept;
  Block* block() const noexcept { return block_.get(); }
  std::size_t size() const noexcept { return size_; }
  bool is_shared() const noexcept { return block_.use_count() > 1; }

 private:
  std::shared_ptr<Block> block_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
};

/// The buffers of one thread's series of runs. Handing them on spares the allocator, and the log,
/// two calls for each value.
class XPURT_API Workspace {
 public:
  /// The smallest of its buffers that is large enough and that nobody holds, or else a new one.
  Buffer take(std::size_t bytes);

 private:
  std::multimap<std::size_t, Buffer> buffers_;  // by size
};

/// Operators that are compiled together, and have one result.
class XPURT_API Partition {
 public:
  /// Throws std::invalid_argument if oneDNN cannot run `ops` as one partition. `name` is for
  /// the log. The math mode is the one that is set now.
  Partition(const std::string& name, const std::vector<Op>& ops);

  /// In the order that `run` takes them, and with the layouts that oneDNN settled on.
  const std::vector<Port>& inputs() const noexcept;
  const Port& output() const noexcept;

  /// The result and the scratch memory come from `workspace`.
  Buffer run(const std::vector<Buffer>& inputs, Workspace& workspace) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace xpurt::graph

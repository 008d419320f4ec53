"""Reading and editing fx graphs in which each node's `meta["val"]` is a fake of its value."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx import GraphModule, Interpreter, Node, map_arg
from torch.utils._pytree import tree_leaves

aten = torch.ops.aten

# Keys of `Node.meta`.
WEIGHT = "weight"  # an input that is a parameter or a buffer
VALUES = "values"  # an input's own values, where oneDNN needs them to compile
CONSTANT = "constant"  # computed once for each set of weights
FUSED = "fused"  # computed inside the partition of the node that uses it
ANY_LAYOUT = "any_layout"  # oneDNN chooses how it lies in memory
RELEASED = "released"  # freed after its last use, not at the end of the call

FAKES = FakeTensorMode(allow_non_fake_inputs=True)
_SHORT_TYPES = {"bfloat": "bf", "float": "f", "uint": "u", "int": "i"}
_KNOWN_NAMESPACES = ("aten", "prims", "quantized_decomposed")


def restride(tensor: torch.Tensor, strides: Sequence[int]) -> torch.Tensor:
    """A graph operator: a copy with these strides."""
    return tensor.new_empty_strided(tensor.shape, strides).copy_(tensor)


def matmul(left: torch.Tensor, right: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    """A graph operator: unlike ATen's addmm, it takes batches."""
    product = left @ right
    return product if bias is None else product + bias


def value(node: Node) -> Any:
    return node.meta["val"]


def operators(module: GraphModule) -> Iterator[Node]:
    """The graph may be edited meanwhile."""
    return (node for node in [*module.graph.nodes] if node.op.startswith("call_"))


def as_function(node: Node) -> Callable[..., Any]:
    """What computes the node from the values of its `all_input_nodes`."""
    module = node.graph.owning_module
    assert module is not None
    run = getattr(Interpreter(module, garbage_collect_values=False), node.op)
    inputs = node.all_input_nodes

    def function(*values: Any) -> Any:
        given = dict(zip(inputs, values, strict=True))
        return run(node.target, *map_arg((node.args, node.kwargs), given.__getitem__))

    return function


def infer_value(node: Node) -> None:
    with FAKES:
        found = as_function(node)(*map(value, node.all_input_nodes))
    real = isinstance(found, torch.Tensor) and node.op == "get_attr"
    node.meta["val"] = FAKES.from_tensor(found) if real else found


def insert(before: Node, target: Callable[..., Any], *args: Any, **kwargs: Any) -> Node:
    with before.graph.inserting_before(before):
        node = before.graph.call_function(target, args, kwargs)
    infer_value(node)
    return node


def _storages(node: Node) -> set[int]:
    tensors = (leaf for leaf in tree_leaves(value(node)) if isinstance(leaf, torch.Tensor))
    return {tensor.untyped_storage()._cdata for tensor in tensors}


def viewed(node: Node) -> Node | None:
    """The input whose memory the node shares, if there is one."""
    own = _storages(node)
    return next((given for given in node.all_input_nodes if own & _storages(given)), None)


def base(node: Node) -> Node:
    while (parent := viewed(node)) is not None:
        node = parent
    return node


def is_returned(node: Node) -> bool:
    """Whether the caller gets its memory, and so may write to it."""
    own = _storages(node)
    return any(own & _storages(result) for result in node.graph.output_node().all_input_nodes)


def is_repeatable(node: Node) -> bool:
    """Whether it surely has no effects, and gives the same result for the same inputs."""
    if isinstance(node.target, torch._ops.OpOverload):
        random = torch.Tag.nondeterministic_seeded in node.target.tags
        return node.target.namespace in _KNOWN_NAMESPACES and not (random or node.is_impure())
    return node.op == "get_attr" or node.target in (operator.getitem, restride, matmul)


def require_functional(module: GraphModule) -> None:
    """Nodes are moved and merged, and their values copied, which a write would make wrong."""
    for node in operators(module):
        if isinstance(node.target, torch._ops.OpOverload) and node.target._schema.is_mutable:
            raise ValueError(f"{operator_name(node)} writes to its input")


def same_strides(shape: Sequence[int], first: Sequence[int], second: Sequence[int]) -> bool:
    return all(size == 1 or a == b for size, a, b in zip(shape, first, second, strict=True))


def interchangeable(first: Node, second: Node) -> bool:
    a, b = value(first), value(second)
    return (
        isinstance(a, torch.Tensor)
        and isinstance(b, torch.Tensor)
        and (a.dtype, a.device, a.shape) == (b.dtype, b.device, b.shape)
        and same_strides(a.shape, a.stride(), b.stride())
    )


def substitute(node: Node, new: Node) -> Node:
    """Puts a newly made node in another's place, with the strides that later views count on."""
    if not interchangeable(node, new):
        new = insert(node, restride, new, value(node).stride())
    new.meta["val"] = value(node)  # Later views are known by the memory that they share with it.
    node.replace_all_uses_with(new)
    node.graph.erase_node(node)
    return new


def bypass(node: Node, earlier: Node) -> None:
    """Drops a node that only repeats an earlier one, unless that could be noticed."""
    if not interchangeable(node, earlier):
        return
    if base(node) is not base(earlier):
        # as_strided counts its offset from the start of the memory.
        moved = value(node).storage_offset() != value(earlier).storage_offset()
        if moved or is_returned(node):
            return
    node.replace_all_uses_with(earlier)
    node.graph.erase_node(node)


def is_call(node: object, *targets: object) -> bool:
    return isinstance(node, Node) and node.target in targets


def count_nodes(module: GraphModule) -> int:
    """The operators that each call runs. A fused group counts as one."""
    return sum(not (n.meta.get(CONSTANT) or n.meta.get(FUSED)) for n in operators(module))


def operator_name(node: Node) -> str:
    if isinstance(node.target, torch._ops.OpOverload):
        return node.target._schema.name
    return str(getattr(node.target, "__name__", node.target))


def describe_tensor(tensor: torch.Tensor) -> str:
    """As the log's `inputs` do."""
    dtype = str(tensor.dtype).removeprefix("torch.")
    for long, short in _SHORT_TYPES.items():
        dtype = dtype.replace(long, short)
    return f"{dtype}[{','.join(map(str, tensor.shape))}]"


def graph_text(module: GraphModule) -> str:
    return "\n".join(map(_line, module.graph.nodes))


def _line(node: Node) -> str:
    if node.op == "output":
        return f"return {node.args[0]}"
    arguments = [*map(repr, node.args), *(f"{k}={v!r}" for k, v in node.kwargs.items())]
    source = f"{operator_name(node)}({', '.join(arguments)})" if "call" in node.op else node.op
    kind = f": {describe_tensor(value(node))}" if isinstance(value(node), torch.Tensor) else ""
    marks = [mark for mark in (WEIGHT, CONSTANT, FUSED, ANY_LAYOUT) if node.meta.get(mark)]
    return f"{node.name}{kind} = {source}" + (f"  # {', '.join(marks)}" if marks else "")

"""shape_optimization and arithmetic_optimization: the same values from fewer operators."""

from typing import Any

import torch
from torch.fx import GraphModule, Node

from xpurt.graph.nodes import (
    aten,
    bypass,
    insert,
    interchangeable,
    is_call,
    matmul,
    operators,
    substitute,
    value,
    viewed,
)

_RESHAPES = (aten.view.default, aten._unsafe_view.default)
_NEUTRAL_OPERANDS: dict[object, int] = {
    aten.add.Tensor: 0,
    aten.sub.Tensor: 0,
    aten.mul.Tensor: 1,
    aten.mul.Scalar: 1,
    aten.div.Tensor: 1,
    aten.div.Scalar: 1,
    aten.pow.Tensor_Scalar: 1,
}


def simplify_shapes(module: GraphModule) -> None:
    for node in operators(module):
        if same := _same_view_earlier(node):
            bypass(node, same)
        elif node.target in _RESHAPES:
            _unflatten_product(node, node.args[0])
        elif node.target is aten.cat.default:
            _drop_empty_parts(node, *node.args)


def _same_view_earlier(node: Node) -> Node | None:
    """The start of a chain of views that comes to nothing, such as two transposes."""
    found, earlier = None, node
    while (parent := viewed(earlier)) is not None:
        earlier = parent
        if interchangeable(node, earlier) and _addressing(node) == _addressing(earlier):
            found = earlier
    return found


def _addressing(node: Node) -> tuple[int, bool, bool]:
    return value(node).storage_offset(), value(node).is_conj(), value(node).is_neg()


def _drop_empty_parts(node: Node, parts: Any, *dim: Any) -> None:
    """Caches of keys start empty, and oneDNN takes no empty tensor."""
    kept = [part for part in parts if value(part).numel() or value(part).dtype != value(node).dtype]
    if 0 < len(kept) < len(parts) and value(node).numel():
        substitute(node, insert(node, aten.cat.default, kept, *dim, **node.kwargs))


def _unflatten_product(node: Node, product: Any) -> None:
    """PyTorch flattens a batch around a linear layer, which would part it from its activation."""
    if not is_call(product, aten.mm.default, aten.addmm.default) or product.kwargs:
        return
    *biases, flat, weight = product.args
    if len(product.users) > 1 or not is_call(flat, *_RESHAPES):
        return
    batch, columns = flat.args[0], value(weight).shape[1]
    if (
        value(batch).shape[-1:] == value(flat).shape[-1:]
        and value(node).shape == (*value(batch).shape[:-1], columns)
        and all(value(bias).shape == (columns,) for bias in biases)
    ):
        substitute(node, insert(node, matmul, batch, weight, biases[0] if biases else None))


def simplify_arithmetic(module: GraphModule) -> None:
    for node in operators(module):
        if not node.kwargs and isinstance(node.target, torch._ops.OpOverload) and node.args:
            _simplify(node, *node.args[:2])


def _simplify(node: Node, first: Any, second: Any = None) -> None:
    number = second if isinstance(second, int | float) else None
    if number is not None and _NEUTRAL_OPERANDS.get(node.target) == number:
        if isinstance(first, Node):
            bypass(node, first)
    elif node.target is aten.neg.default and is_call(first, aten.neg.default):
        bypass(node, first.args[0])
    elif node.target is aten.pow.Tensor_Scalar and number in (2, 3):
        if value(first).dtype == torch.float32:
            square = insert(node, aten.mul.Tensor, first, first)
            substitute(
                node, square if number == 2 else insert(node, aten.mul.Tensor, square, first)
            )
    elif node.target is aten.mul.Tensor:
        for x, gate in ((first, second), (second, first)):
            if _is_mish_gate(gate, x):
                substitute(node, insert(node, aten.mish.default, x))
                return


def _is_mish_gate(gate: Any, x: Any) -> bool:
    """Whether `gate` is tanh(softplus(x)), as models older than nn.Mish spell it."""
    if not is_call(gate, aten.tanh.default):
        return False
    return is_call(gate.args[0], aten.softplus.default) and gate.args[0].args == (x,)

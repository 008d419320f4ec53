"""constant_folding. Weights can change, so it marks what depends on them alone, to be cached."""

from typing import Any

import torch
from torch.fx import GraphModule, Node

from xpurt.graph.nodes import (
    CONSTANT,
    WEIGHT,
    aten,
    insert,
    is_call,
    is_repeatable,
    is_returned,
    operators,
    substitute,
    value,
)
from xpurt.graph.quantization import DEQUANTIZERS

_FOLDING = "constant_folding"


def fold_constants(module: GraphModule) -> None:
    module.meta[_FOLDING] = True
    mark_constants(module)
    for node in operators(module):
        if node.target is aten.batch_norm.default:
            _fold_into_convolution(node, *node.args)


def mark_constants(module: GraphModule) -> None:
    """Once the pass has run, this also covers the nodes that later passes make."""
    if not module.meta.get(_FOLDING):
        return
    for node in module.graph.nodes:
        node.meta[CONSTANT] = node.meta.get(WEIGHT) or (
            is_repeatable(node)
            and all(given.meta[CONSTANT] for given in node.all_input_nodes)
            and node.target not in DEQUANTIZERS  # oneDNN needs to see these.
            and not is_returned(node)
        )


def _fold_into_convolution(node: Node, conv: Any, gain: Any, shift: Any, *rest: Any) -> None:
    mean, variance, training, _, eps, _ = rest
    if training or not is_call(conv, aten.convolution.default) or len(conv.users) > 1:
        return
    x, weight, bias, *options = conv.args
    parameters = [each for each in (weight, bias, gain, shift, mean, variance) if each is not None]
    transposed = options[3]
    if transposed or not all(
        each.meta.get(CONSTANT) and value(each).dtype == torch.float32 for each in parameters
    ):
        return
    scale = insert(node, aten.rsqrt.default, insert(node, aten.add.Tensor, variance, eps))
    if gain is not None:
        scale = insert(node, aten.mul.Tensor, scale, gain)
    by_filter = insert(node, aten.view.default, scale, [-1] + [1] * (value(weight).dim() - 1))
    weight = insert(node, aten.mul.Tensor, weight, by_filter)
    centred = insert(node, aten.neg.default, mean)
    if bias is not None:
        centred = insert(node, aten.add.Tensor, centred, bias)
    bias = insert(node, aten.mul.Tensor, centred, scale)
    if shift is not None:
        bias = insert(node, aten.add.Tensor, bias, shift)
    substitute(node, insert(node, aten.convolution.default, x, weight, bias, *options))

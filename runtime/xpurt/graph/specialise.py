"""Makes a graph for one set of input shapes, in the operators that the passes know."""

import copy
import operator
from collections.abc import Callable, Collection, Sequence
from typing import Any

import torch
from torch.fx import GraphModule, Node, map_arg

from xpurt.graph import attention, quantization
from xpurt.graph.nodes import (
    FAKES,
    VALUES,
    WEIGHT,
    aten,
    infer_value,
    insert,
    operators,
    require_functional,
    substitute,
    value,
)


def specialise(
    captured: GraphModule, inputs: Sequence[Any], weights: Collection[int], known: Collection[int]
) -> GraphModule:
    """`weights` and `known` are positions of inputs. The graph is for the `known` ones' values."""
    require_functional(captured)
    module = GraphModule(captured, copy.deepcopy(captured.graph))
    for position, node in enumerate(nodes := [*module.graph.nodes]):
        node.meta = {}
        if node.op == "placeholder":
            node.meta = {"val": _fake(inputs[position]), WEIGHT: position in weights}
            if position in known:
                node.meta[VALUES] = inputs[position].tolist()
        elif node.op != "output":
            infer_value(node)
    for node in nodes[:-1]:
        if isinstance(value(node), int | float):
            _inline_number(node)
    for node in operators(module):
        if rewrite := _ONLY_RESULTS.get(node.target):
            if new := rewrite(node, *node.args, **node.kwargs):
                substitute(node, new)
        else:
            _keep_first_result(node)
    return module


def _fake(given: Any) -> Any:
    if given is None:  # A token, which keeps effects in their order.
        given = torch.empty(0, device="cpu")
    if not isinstance(given, torch.Tensor):
        return given
    if not given.is_cpu or given.layout != torch.strided:
        raise ValueError(f"an input is not a dense CPU tensor: {given.layout} on {given.device}")
    with FAKES:
        return torch.empty_strided(given.shape, given.stride(), dtype=given.dtype, device="cpu")


def _inline_number(node: Node) -> None:
    for user in [*node.users]:
        user.args, user.kwargs = map_arg(
            (user.args, user.kwargs), lambda arg: value(arg) if arg is node else arg
        )
    if node.op != "placeholder":
        node.graph.erase_node(node)


def _keep_first_result(node: Node) -> None:
    """Training needs these operators' other results. Without them, oneDNN has a match."""
    rewrite = _FIRST_RESULTS.get(node.target)
    used = [user for user in node.users if user.users] if rewrite else []
    if len(used) != 1 or (used[0].target, used[0].args[1:]) != (operator.getitem, (0,)):
        return
    if rewrite and (new := rewrite(node, *node.args, **node.kwargs)) is not None:
        substitute(used[0], new)
        for dead in [*node.users, node]:
            node.graph.erase_node(dead)


def _batch_norm(
    node: Node, x: Node, weight: Any, bias: Any, mean: Node, variance: Node, _: float, eps: float
) -> Node:
    return insert(
        node, aten.batch_norm.default, x, weight, bias, mean, variance, False, 0.0, eps, False
    )


def _round_trip(quantize: Any, dequantize: Any) -> Callable[..., Node | None]:
    def rewrite(node: Node, x: Node, *parameters: Any) -> Node | None:
        low, high = parameters[-2:]
        dtype = torch.int8 if low < 0 else torch.uint8
        limits = torch.iinfo(dtype)
        if value(x).dtype != torch.float32 or low < limits.min or high > limits.max:
            return None
        small = insert(node, quantize, x, *parameters, dtype)
        return insert(node, dequantize, small, *parameters, dtype)

    return rewrite


def _same_arguments(target: Any) -> Callable[..., Node]:
    return lambda node, *args, **kwargs: insert(node, target, *args, **kwargs)


_Rewrites = dict[object, Callable[..., Node | None]]
_ONLY_RESULTS: _Rewrites = {aten._transformer_encoder_layer_fwd.default: attention.encoder_layer}
_FIRST_RESULTS: _Rewrites = {
    aten._native_batch_norm_legit_no_training.default: _batch_norm,
    aten._scaled_dot_product_flash_attention_for_cpu.default: attention.scaled_dot_product,
    aten._native_multi_head_attention.default: attention.multi_head,
    aten.max_pool2d_with_indices.default: _same_arguments(aten.max_pool2d.default),
    aten.native_layer_norm.default: _same_arguments(aten.layer_norm.default),
    quantization.FAKE_QUANTIZE: _round_trip(quantization.QUANTIZE, quantization.DEQUANTIZE),
    quantization.FAKE_QUANTIZE_CHANNELS: _round_trip(
        quantization.QUANTIZE_CHANNELS, quantization.DEQUANTIZE_CHANNELS
    ),
}

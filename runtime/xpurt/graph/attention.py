"""Spells out PyTorch's attention kernels as operators that oneDNN has.

Each function takes the node and ATen's own arguments. It returns the node of the first result, or
None to leave the kernel as it is. In a type narrower than float32 the scores would be rounded,
which the kernels avoid.
"""

import functools
import math
from typing import Any

import torch
from torch.fx import Node

from xpurt.graph.nodes import aten, insert, matmul, restride, value

_KEY_PADDING = 1  # The `mask_type` of a mask of [batch, length].


def scaled_dot_product(
    node: Node,
    query: Node,
    key: Node,
    values: Node,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    attn_mask: Node | None = None,
    scale: float | None = None,
) -> Node | None:
    q, k = value(query), value(key)
    if dropout_p or q.dtype != torch.float32 or q.shape[:2] != k.shape[:2]:
        return None
    masks = [attn_mask] if attn_mask else []
    if is_causal:
        size = [q.shape[2], k.shape[2]]
        hidden = insert(node, aten.full.default, size, -math.inf, dtype=q.dtype, device=q.device)
        masks.append(insert(node, aten.triu.default, hidden, 1))
    result = _attend(node, query, key, values, masks, scale)
    return insert(node, restride, result, value(node)[0].stride())


def multi_head(
    node: Node,
    query: Node,
    key: Node,
    values: Node,
    width: int,
    heads: int,
    qkv_weight: Node,
    qkv_bias: Node,
    out_weight: Node,
    out_bias: Node,
    mask: Node | None = None,
    need_weights: bool = True,
    average_attn_weights: bool = True,
    mask_type: int | None = None,
) -> Node | None:
    if value(query).dtype != torch.float32 or not value(query).numel():
        return None
    op = functools.partial(insert, node)
    batch = value(query).shape[0]

    def project(x: Node, part: int) -> Node:
        rows = (0, part * width, (part + 1) * width)
        weight, bias = (op(aten.slice.Tensor, whole, *rows) for whole in (qkv_weight, qkv_bias))
        split = op(
            aten.view.default, _linear(node, x, weight, bias), [batch, -1, heads, width // heads]
        )
        return op(aten.transpose.int, split, 1, 2)

    masks = []
    if mask is not None:  # The kernel hides a place where the mask is not 0, whatever its type.
        hidden = op(aten.ne.Scalar, mask, 0)
        if mask_type == _KEY_PADDING:
            hidden = op(aten.unsqueeze.default, op(aten.unsqueeze.default, hidden, 1), 1)
        zeros = op(aten.zeros_like.default, hidden, dtype=torch.float32)
        masks.append(op(aten.masked_fill.Scalar, zeros, hidden, -math.inf))
    result = _attend(node, project(query, 0), project(key, 1), project(values, 2), masks, None)
    by_token = op(aten.transpose.int, result, 1, 2)
    joined = op(aten.clone.default, by_token, memory_format=torch.contiguous_format)
    return _linear(node, op(aten.view.default, joined, [batch, -1, width]), out_weight, out_bias)


def encoder_layer(node: Node, x: Node, width: int, heads: int, *rest: Any) -> Node | None:
    projections, (use_gelu, norm_first, eps) = rest[:4], rest[4:7]
    first_norm, second_norm, widen, narrow = (rest[i : i + 2] for i in range(7, 15, 2))
    mask, mask_type = (*rest[15:], None, None)[:2]
    masking: list[Any] = [mask, False, False, mask_type]
    op = functools.partial(insert, node)

    def norm(y: Node, parameters: tuple[Node, ...], applies: bool) -> Node:
        return op(aten.layer_norm.default, y, [width], *parameters, eps) if applies else y

    y = norm(x, first_norm, norm_first)
    attended = multi_head(node, y, y, y, width, heads, *projections, *masking)
    if attended is None:
        return None
    x = norm(op(aten.add.Tensor, attended, x), first_norm, not norm_first)
    y = _linear(node, norm(x, second_norm, norm_first), *widen)
    y = _linear(node, op(aten.gelu.default if use_gelu else aten.relu.default, y), *narrow)
    return norm(op(aten.add.Tensor, y, x), second_norm, not norm_first)


def _linear(node: Node, x: Node, weight: Node, bias: Node) -> Node:
    return insert(node, matmul, x, insert(node, aten.t.default, weight), bias)


def _attend(
    node: Node, query: Node, key: Node, values: Node, masks: list[Node], scale: float | None
) -> Node:
    op = functools.partial(insert, node)
    scores = op(matmul, query, op(aten.transpose.int, key, 2, 3), None)
    scores = op(aten.mul.Tensor, scores, value(query).shape[3] ** -0.5 if scale is None else scale)
    for mask in masks:
        scores = op(aten.add.Tensor, scores, mask)
    return op(matmul, op(aten._safe_softmax.default, scores, 3), values, None)

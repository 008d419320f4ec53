"""Passes that mark how the planner is to run the nodes: fused, in which layout, kept how long."""

import torch
from torch.fx import GraphModule, Node

from xpurt._graph import find_partitions
from xpurt.graph.lowering import BINARY_KINDS, PRODUCT_KINDS, Call, try_lower
from xpurt.graph.nans import fusable_count
from xpurt.graph.nodes import (
    ANY_LAYOUT,
    CONSTANT,
    FUSED,
    RELEASED,
    aten,
    insert,
    is_returned,
    operators,
    substitute,
    value,
    viewed,
)
from xpurt.graph.quantization import DEQUANTIZE_CHANNELS, DEQUANTIZERS
from xpurt.graph.subgraph import Subgraph
from xpurt.graph.transfer import port_for


def _onednn_calls(module: GraphModule) -> dict[Node, Call]:
    each_call = (node for node in operators(module) if not node.meta.get(CONSTANT))
    return {node: call for node in each_call if (call := try_lower(node))}


def fuse(module: GraphModule) -> None:
    """oneDNN chooses the groups."""
    _dequantize_after_views(module)
    _give_each_user_its_dequantize(module)
    calls = _onednn_calls(module)
    whole = Subgraph(lambda given, _: port_for(value(given) if isinstance(given, Node) else given))
    for node, call in calls.items():
        node.meta[FUSED] = False
        whole.add(node, call)
        if not node.users.keys() <= calls.keys():
            whole.mark_needed(node)
    for positions in find_partitions(whole.ops) if calls else []:
        members = sorted({whole.owners[position] for position in positions})
        del members[fusable_count(members) :]
        if _may_fuse(members, calls):
            for node in members[:-1]:
                node.meta[FUSED] = True


def _may_fuse(members: list[Node], calls: dict[Node, Call]) -> bool:
    if not all(node.users.keys() <= {*members} for node in members[:-1]):
        return False  # A partition has one result.
    product = next((calls[node] for node in members if calls[node].kind in PRODUCT_KINDS), None)
    return all(
        _may_broadcast(value(given), value(node), product)
        for node in members[1:]
        if calls[node].kind in BINARY_KINDS
        for given in _operands(calls[node])
    )


def _may_broadcast(operand: torch.Tensor, result: torch.Tensor, product: Call | None) -> bool:
    """oneDNN 3.13 fuses other broadcasts too, but gives wrong results for some of them."""
    if operand.numel() in (1, result.numel()):
        return True
    if product is None:
        return False
    shape = (1,) * (result.dim() - operand.dim()) + operand.shape
    if product.kind == "Convolution":
        return operand.numel() == shape[1]  # One value for each channel.
    left, right = (value(given) for given in _operands(product)[:2])
    is_attention_mask = left.dim() == right.dim() == 4 and shape[-1] > 1
    return operand.numel() == shape[-1] or is_attention_mask


def _operands(call: Call) -> list[Node]:
    return [given for given in call.inputs if isinstance(given, Node)]


def _dequantize_after_views(module: GraphModule) -> None:
    """A view, such as a linear layer's transpose, would stand between it and the product."""
    for node in operators(module):
        source = viewed(node)
        if source is None or source.target not in DEQUANTIZERS or is_returned(node):
            continue
        small, *parameters = source.args
        if source.target is DEQUANTIZE_CHANNELS:
            if node.target is not aten.t.default or value(node).dim() != 2:
                continue
            parameters[2] = 1 if parameters[2] in (0, -2) else 0
        elif node.target not in (aten.t.default, aten.view.default):
            continue
        assert callable(node.target) and callable(source.target)
        moved = insert(node, node.target, small, *node.args[1:])
        substitute(node, insert(node, source.target, moved, *parameters, **source.kwargs))
    module.graph.eliminate_dead_code()


def _give_each_user_its_dequantize(module: GraphModule) -> None:
    """oneDNN fuses one only into its sole user."""
    for node in operators(module):
        if node.target in DEQUANTIZERS:
            for user in [*node.users][1:]:
                with module.graph.inserting_before(user):
                    user.replace_input_with(node, module.graph.node_copy(node))


def free_layouts(module: GraphModule) -> None:
    """Leaves to oneDNN the layout of the weights, and of the values that only it reads."""
    calls = _onednn_calls(module)
    values = {
        node
        for node, call in calls.items()
        if node.users.keys() <= calls.keys() and call.kind != "Reorder"  # It needs a target.
    }
    weights = {
        given
        for call in calls.values()
        for given in _operands(call)[1:2]
        if call.kind in PRODUCT_KINDS and given.meta.get(CONSTANT)
    }
    for node in values | weights:
        node.meta[ANY_LAYOUT] = True
    results = sum(not node.meta.get(FUSED) for node in values)
    module.meta["report"] = {"values": results, "weights": len(weights)}


def release_early(module: GraphModule) -> None:
    """Drops each value after its last use, so that the next one takes its memory."""
    for node in module.graph.nodes:
        node.meta[RELEASED] = True
    made = [node for node in operators(module) if not node.meta.get(CONSTANT)]
    results = [node for node in made if not node.meta.get(FUSED)]
    module.meta["report"] = {"values": sum(isinstance(value(n), torch.Tensor) for n in results)}

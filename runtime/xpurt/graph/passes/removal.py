"""Passes that only drop nodes."""

import torch
from torch._functorch.compile_utils import fx_graph_cse
from torch.fx import GraphModule

from xpurt.graph.nodes import aten, bypass, is_repeatable, operators

_IDENTITIES = (aten.alias.default, aten.clone.default, aten.detach.default)
_CHECKS = (
    aten._assert_async.default,
    aten._assert_async.msg,
    aten._assert_scalar.default,
    aten._assert_tensor_metadata.default,
)
_PRINTS = (aten._print.default, torch.ops.higher_order.print)


def prune(module: GraphModule) -> None:
    """Drops what does nothing, such as the copy that a dropout leaves in inference."""
    for node in operators(module):
        if node.target in _IDENTITIES:
            bypass(node, node.all_input_nodes[0])
    module.graph.eliminate_dead_code()


def strip_debugging(module: GraphModule) -> None:
    for node in operators(module):
        if node.target in _CHECKS:
            module.graph.erase_node(node)
        elif node.target is torch.ops.higher_order.with_effects and node.args[1] in _PRINTS:
            # Its only result is the token that keeps effects in their order.
            for token in [*node.users]:
                token.replace_all_uses_with(node.all_input_nodes[0])
                module.graph.erase_node(token)
            module.graph.erase_node(node)


def eliminate_common_subgraphs(module: GraphModule) -> None:
    # PyTorch's pass knows only some of the random operators, so each is made to look unique.
    for node in operators(module):
        if not is_repeatable(node):
            node.update_kwarg("_unique", node.name)
    module.graph = fx_graph_cse(module.graph)
    for node in operators(module):
        node.kwargs = {key: given for key, given in node.kwargs.items() if key != "_unique"}

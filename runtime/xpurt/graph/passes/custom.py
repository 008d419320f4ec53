"""custom_optimizers: the user's functions, in any of the usual forms of an fx pass."""

from collections.abc import Callable

from torch.fx import Graph, GraphModule
from torch.fx.passes.infra.pass_base import PassResult


def run_custom(function: Callable[[GraphModule], object], module: GraphModule) -> None:
    """It edits the module in place, or returns a new module, graph or PassResult."""
    inputs = [node.meta for node in module.graph.find_nodes(op="placeholder")]
    module.recompile()  # It may print, run or trace the module.
    result = function(module)
    if isinstance(result, PassResult):
        result = result.graph_module
    if isinstance(result, GraphModule):
        for node in result.graph.nodes:
            if node.op in ("get_attr", "call_module"):
                name = node.target.partition(".")[0]
                setattr(module, name, getattr(result, name))
        result = result.graph
    if isinstance(result, Graph):
        module.graph = result
    placeholders = module.graph.find_nodes(op="placeholder")
    if len(placeholders) != len(inputs):
        raise ValueError(f"the graph had {len(inputs)} inputs, and has {len(placeholders)}")
    for node, meta in zip(placeholders, inputs, strict=True):
        node.meta = meta

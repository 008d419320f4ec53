"""auto_mixed_precision: products in bfloat16, and whatever can follow them in it safely."""

import itertools
import os
from pathlib import Path

import torch
from torch.fx import GraphModule, Node, map_arg

from pylog import get_logger
from pylog._settings import cleaned
from xpurt.graph.lowering import ELEMENTWISE, PRODUCTS, try_lower
from xpurt.graph.nodes import (
    CONSTANT,
    aten,
    graph_text,
    insert,
    is_returned,
    operator_name,
    operators,
    same_strides,
    substitute,
    value,
    viewed,
)
from xpurt.graph.quantization import DEQUANTIZERS

_LOG_PATH = "ITEX_AUTO_MIXED_PRECISION_LOG_PATH"
_FOLLOWERS = (*ELEMENTWISE, aten.max_pool2d.default, aten.cat.default)

_log = get_logger("SYNGRAPH", "auto_mixed_precision")
_graph_numbers = itertools.count(1)


def convert_to_bfloat16(module: GraphModule) -> None:
    number = next(_graph_numbers)
    _write_graph(module, f"{number}_before")
    narrow: dict[Node, Node] = {}  # For each widened result, the bfloat16 one.
    casts: dict[Node, Node] = {}  # Likewise for the other inputs.
    converted = 0
    for node in operators(module):
        if node.meta.get(CONSTANT) or not _is_float32(node):
            continue
        if _should_convert(node, narrow):
            _log.info("converted", node=node.name, op=operator_name(node), to="bf16")
            converted += 1
            result = _narrowed(node, narrow, casts)
            wide = substitute(
                node, insert(node, aten._to_copy.default, result, dtype=torch.float32)
            )
            if same_strides(value(wide).shape, value(wide).stride(), value(result).stride()):
                narrow[wide] = result
        elif viewed(node) in narrow and len(node.all_input_nodes) == 1 and not is_returned(node):
            narrow[node] = _narrowed(node, narrow, casts)
    module.graph.eliminate_dead_code()
    module.meta["report"] = {"converted": converted}
    _write_graph(module, f"{number}_after")


def _is_float32(node: Node) -> bool:
    return isinstance(value(node), torch.Tensor) and value(node).dtype == torch.float32


def _should_convert(node: Node, narrow: dict[Node, Node]) -> bool:
    inputs = node.all_input_nodes
    if not try_lower(node) or any(x.target in DEQUANTIZERS for x in inputs):
        return False
    return node.target in PRODUCTS or (node.target in _FOLLOWERS and {*inputs} <= narrow.keys())


def _narrowed(node: Node, narrow: dict[Node, Node], casts: dict[Node, Node]) -> Node:
    def cast(given: Node) -> Node:
        if given not in narrow and given not in casts:
            casts[given] = insert(node, aten._to_copy.default, given, dtype=torch.bfloat16)
        return narrow.get(given) or casts[given]

    assert callable(node.target)
    return insert(node, node.target, *map_arg(node.args, cast), **map_arg(node.kwargs, cast))


def _write_graph(module: GraphModule, name: str) -> None:
    folder = cleaned(os.environ.get(_LOG_PATH, ""))
    if not folder:
        return
    path = Path(os.path.expanduser(folder)) / f"graph_{os.getpid()}_{name}.txt"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(graph_text(module) + "\n")
    except OSError as error:
        _log.warning(f"cannot write under {_LOG_PATH}", reason=str(error))

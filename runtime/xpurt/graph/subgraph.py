"""Writes nodes out as a graph for oneDNN."""

import itertools
from collections.abc import Callable

from torch.fx import Node

from xpurt._graph import Op, Port
from xpurt.graph.lowering import BINARY_KINDS, PRODUCT_KINDS, Call
from xpurt.graph.nodes import value
from xpurt.graph.transfer import dense_strides, port_for, renumbered

_SHORT_NAMES = {"Convolution": "conv", "BatchNormInference": "batch_norm"}

Operand = Node | float


class Subgraph:
    def __init__(self, outer_port: Callable[[Operand, bool], Port]) -> None:
        """`outer_port(operand, is_weights)` describes a value that is made outside."""
        self._outer_port = outer_port
        self._ids = itertools.count()
        self._made: dict[Node, Port] = {}
        self._taken: dict[tuple[Operand, bool, int], Port] = {}
        self._names: list[str] = []
        self.ops: list[Op] = []
        self.owners: list[Node] = []  # of each of `ops`
        self.operands: dict[int, tuple[Operand, bool]] = {}  # by the id of the port

    @property
    def name(self) -> str:
        return "+".join(self._names)

    def add(self, node: Node, call: Call, any_layout: bool = False) -> None:
        self._made[node] = self._add_call(node, call, any_layout)

    def mark_needed(self, node: Node) -> None:
        """Keeps oneDNN from fusing away a value that is also used outside."""
        self.ops.append(Op("End", [self._made[node]], [], {}))
        self.owners.append(node)

    def _add_call(self, node: Node, call: Call, any_layout: bool) -> Port:
        rank = value(node).dim() if call.kind in BINARY_KINDS else 0
        inputs = [
            self._add_call(node, given, any_layout=False)
            if isinstance(given, Call)
            else self._port(given, rank, is_weights=call.kind in PRODUCT_KINDS and position == 1)
            for position, given in enumerate(call.inputs)
        ]
        output = renumbered(port_for(value(node), any_layout), next(self._ids))
        self.ops.append(Op(call.kind, inputs, [output], call.attributes))
        self.owners.append(node)
        self._names.append(_SHORT_NAMES.get(call.kind, call.kind.lower()))
        if call.kind in PRODUCT_KINDS and len(inputs) == 3:
            self._names.append("bias")
        return output

    def _port(self, operand: Operand, rank: int, is_weights: bool) -> Port:
        if isinstance(operand, Node) and operand in self._made:
            return self._made[operand]
        port = _respelled(self._outer_port(operand, is_weights), rank)
        key = (operand, is_weights, len(port.shape))
        if key not in self._taken or isinstance(operand, float):
            self._taken[key] = renumbered(port, next(self._ids))
            self.operands[self._taken[key].id] = operand, is_weights
        return self._taken[key]


def _respelled(port: Port, rank: int) -> Port:
    """The same memory, with at least `rank` dimensions and the strides of `dense_strides`."""
    if port.strides is None:
        return port
    ones = [1] * (rank - len(port.shape))
    shape = ones + port.shape
    return Port(port.id, port.dtype, shape, dense_strides(shape, ones + port.strides))

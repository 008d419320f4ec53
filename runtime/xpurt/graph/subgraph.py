"""Writes nodes out as a graph for oneDNN."""

import itertools
from collections.abc import Callable

from torch.fx import Node

from xpurt._graph import Op, Port
from xpurt.graph.lowering import Call
from xpurt.graph.nodes import value
from xpurt.graph.transfer import port_for, renumbered

_WITH_WEIGHTS = ("Convolution", "MatMul")
_SHORT_NAMES = {"Convolution": "conv", "BatchNormInference": "batch_norm"}

Operand = Node | float


class Subgraph:
    def __init__(self, outer_port: Callable[[Operand, bool], Port]) -> None:
        """`outer_port(operand, is_weights)` describes a value that is made outside."""
        self._outer_port = outer_port
        self._ids = itertools.count()
        self._made: dict[Node, Port] = {}
        self._taken: dict[tuple[Operand, bool], Port] = {}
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
        inputs = [
            self._add_call(node, given, any_layout=False)
            if isinstance(given, Call)
            else self._port(given, is_weights=call.kind in _WITH_WEIGHTS and position == 1)
            for position, given in enumerate(call.inputs)
        ]
        output = renumbered(port_for(value(node), any_layout), next(self._ids))
        self.ops.append(Op(call.kind, inputs, [output], call.attributes))
        self.owners.append(node)
        self._names.append(_SHORT_NAMES.get(call.kind, call.kind.lower()))
        if call.kind in _WITH_WEIGHTS and len(inputs) == 3:
            self._names.append("bias")
        return output

    def _port(self, operand: Operand, is_weights: bool) -> Port:
        if isinstance(operand, Node) and operand in self._made:
            return self._made[operand]
        key = (operand, is_weights)
        if key not in self._taken or isinstance(operand, float):
            self._taken[key] = renumbered(self._outer_port(*key), next(self._ids))
            self.operands[self._taken[key].id] = key
        return self._taken[key]

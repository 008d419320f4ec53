"""Keeps oneDNN's relu, clamp and max pooling from turning a NaN into a number.

A *bound* is a magnitude that no value of a tensor passes. It is infinite where a value may be NaN.
Those operators may only get values with a finite bound, so a partition's operands are checked until
that follows. Where a check fails, the call starts over in PyTorch.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import torch
from torch.fx import Node

from xpurt._graph import Buffer, Port
from xpurt.graph.lowering import PRODUCT_KINDS, Call, Unsupported, lower
from xpurt.graph.nodes import value

FINITE = torch.finfo(torch.bfloat16).max
# Small enough that one check serves two layers with millions of weights.
MODERATE = 1e8

_HIDING_KINDS = ("Clamp", "HardSigmoid", "MaxPool", "ReLU")
_BYTE_RANGE = 256


class OutOfRange(Exception):
    """Its message is the reason that the log gives."""


def checked(port: Port, limit: float, buffer: Buffer) -> Buffer:
    if not buffer.is_within(port, limit):
        raise OutOfRange(f"a tensor holds NaN or a value past {limit:.0e}; oneDNN may lose a NaN")
    return buffer


def hides_nan(node: Node) -> bool:
    return lower(node).kind in _HIDING_KINDS


def is_softmax(node: Node) -> bool:
    """oneDNN's keeps a NaN, but with zeros beside it where PyTorch's has NaN."""
    return lower(node).kind == "SoftMax"


def fusable_count(members: Sequence[Node]) -> int:
    """How many of these nodes, from the first on, are safe as one partition."""
    return _safe_count(members, _bounds(members, lambda _: MODERATE))


def needed_bounds(members: Sequence[Node], known: Mapping[Node, float]) -> dict[Node, float]:
    """For each operand and member. An operand whose known bound is higher needs a check."""
    if not any(map(hides_nan, members)):
        return {**known, **dict.fromkeys(members, math.inf)}
    limit = FINITE if len(members) == 1 else MODERATE
    # As few checks as will do: the operands with the largest bounds come first.
    for trusted in sorted({limit, *filter(math.isfinite, known.values())}, reverse=True):
        operands = {node: bound if bound <= trusted else limit for node, bound in known.items()}
        found = _bounds(members, operands.__getitem__)
        if _safe_count(members, found) == len(members):
            return operands | found
    raise Unsupported("oneDNN may lose a NaN that arises in it")


def _safe_count(members: Sequence[Node], bounds: Mapping[Node, float]) -> int:
    unsafe = (i for i, node in enumerate(members) if hides_nan(node) and bounds[node] > FINITE)
    return next(unsafe, len(members))


def _bounds(members: Sequence[Node], of_operand: Callable[[Node], float]) -> dict[Node, float]:
    found: dict[Node, float] = {}

    def bound(given: Node | Call | float) -> float:
        if isinstance(given, Node):
            return found[given] if given in found else of_operand(given)
        if isinstance(given, Call):
            given = _result_bound(given, [*map(bound, given.inputs)])
        return abs(given) if abs(given) <= FINITE else math.inf

    for node in members:
        found[node] = bound(lower(node))
    return found


def _result_bound(call: Call, inputs: list[float]) -> float:
    if call.kind in PRODUCT_KINDS and isinstance(weights := call.inputs[1], Node):
        return inputs[0] * inputs[1] * int(value(weights).numel()) + sum(inputs[2:])
    if call.kind == "Multiply":
        return math.prod(inputs)
    if call.kind in ("Add", "Subtract", "TypeCast"):
        return sum(inputs)
    if call.kind == "Dequantize":
        return _BYTE_RANGE * sum(map(abs, call.attributes["scales"]))
    if call.kind == "Clamp":
        return max(inputs[0], call.attributes["min"], -call.attributes["max"])
    return max(inputs[0], 1) if call.kind in _HIDING_KINDS else math.inf

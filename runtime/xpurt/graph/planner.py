"""Turns an optimised graph into steps: oneDNN partitions, PyTorch operators, and copies between."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch.fx import GraphModule, Node, map_arg

from pylog import get_logger
from xpurt._graph import Partition, Port, Workspace
from xpurt.graph import nans
from xpurt.graph.lowering import Unsupported, lower, try_lower
from xpurt.graph.nodes import (
    ANY_LAYOUT,
    CONSTANT,
    FUSED,
    RELEASED,
    as_function,
    base,
    is_repeatable,
    operator_name,
    operators,
    value,
    viewed,
)
from xpurt.graph.program import Program, Step
from xpurt.graph.subgraph import Operand, Subgraph
from xpurt.graph.transfer import Packer, downloader, lies_as, port_for, reorder, upload


class OnDevice(NamedTuple):
    step: Step
    port: Port
    bound: float = math.inf  # See nans.py.


class Planner:
    """Each value is planned once, in the place where it is first asked for."""

    def __init__(self, module: GraphModule) -> None:
        self._module = module
        self._steps: list[Step] = []
        self._workspace = self._add(Workspace, [])  # One for all the partitions of a call.
        placeholders = module.graph.find_nodes(op="placeholder")
        self._inputs: dict[Node, Step] = {
            node: Step(lambda: None, released=False) for node in placeholders
        }
        self._on_host = dict(self._inputs)
        self._folded = dict(self._inputs)
        self._on_device: dict[Node, OnDevice] = {}
        self._results: dict[Node, OnDevice | None] = {}  # of partitions; None if oneDNN has none
        # A call that meets a NaN starts over in PyTorch, which it can only if it had no effects.
        self._repeatable = all(map(is_repeatable, operators(module)))
        self.partitions = 0
        self.fallbacks: Counter[tuple[str, str]] = Counter()  # by operator and reason

    def plan(self) -> Program:
        effects = []
        for node in operators(self._module):
            if node.meta.get(CONSTANT):
                self._fold(node)
            elif not is_repeatable(node):
                effects.append(self._host(node))
            elif not (node.meta.get(FUSED) or viewed(node) or self._partition_result(node)):
                self._host(node)
        output = self._module.graph.output_node()
        results = [self._host(node) for node in output.all_input_nodes]
        gather = as_function(output)
        last = self._add(lambda *values: gather(*values[len(effects) :]), effects + results)
        return Program([*self._inputs.values()], self._steps, last, self._repeatable)

    def _add(
        self,
        function: Callable[..., Any],
        inputs: Sequence[Step],
        node: Node | None = None,
        recipe: str | None = None,
    ) -> Step:
        released = node is None or recipe is not None or bool(node.meta.get(RELEASED))
        self._steps.append(Step(function, inputs, recipe, released))
        return self._steps[-1]

    def _run(self, partition: Partition, inputs: list[Step], node: Node) -> Step:
        return self._add(partition.run, [self._workspace, *inputs], node)

    def _fold(self, node: Node) -> Step:
        if node not in self._folded:
            function, inputs = as_function(node), node.all_input_nodes
            arguments = map_arg((node.args, node.kwargs), lambda given: f"#{inputs.index(given)}")
            target = id(function()) if node.op == "get_attr" else node.target
            recipe = f"{target} {arguments} {torch.get_default_dtype()}"
            self._folded[node] = self._add(function, [*map(self._fold, inputs)], node, recipe)
        return self._folded[node]

    def _host(self, node: Node) -> Step:
        if node not in self._on_host:
            self._on_host[node] = self._plan_on_host(node)
        return self._on_host[node]

    def _plan_on_host(self, node: Node) -> Step:
        # A kept view of a weight would keep its model alive.
        if node.meta.get(CONSTANT) and base(node).op != "placeholder":
            return self._fold(node)
        if self._partition_result(node):
            step, port, _ = self._as_in_pytorch(node)
            return self._add(downloader(port, value(node)), [step], node)
        return self._add(as_function(node), [*map(self._host, node.all_input_nodes)], node)

    def _device(self, node: Node) -> OnDevice:
        if node not in self._on_device:
            self._on_device[node] = (
                self._partition_result(node) or self._device_view(node) or self._upload(node)
            )
        return self._on_device[node]

    def _upload(self, node: Node) -> OnDevice:
        port = port_for(value(node))
        function = functools.partial(upload, port)
        if node.meta.get(CONSTANT):
            return self._upload_once(function, self._fold(node), port)
        return OnDevice(self._add(function, [self._host(node)], node), port)

    def _upload_once(self, function: Callable[..., Any], source: Step, port: Port) -> OnDevice:
        layout = (port.dtype, port.shape, port.strides, port.layout_id)
        return OnDevice(self._add(function, [source], recipe=f"upload {layout}"), port)

    def _device_view(self, node: Node) -> OnDevice | None:
        view, whole = value(node), base(node)
        if whole is node or not self._partition_result(whole) or view.dtype != value(whole).dtype:
            return None
        if view.is_neg() or _overlaps_itself(node):
            return None
        step = self._as_in_pytorch(whole).step
        if offset := view.storage_offset() * view.itemsize:
            step = self._add(lambda buffer: buffer.after(offset), [step], node)
        port = port_for(view)
        if not lies_as(view, port):  # Few of oneDNN's kernels can step over gaps.
            sides = [*zip(view.stride(), view.shape, strict=True)]
            outermost = max(stride * size for stride, size in sides)
            strides = [stride if size > 1 else outermost for stride, size in sides]
            gapped = Port(0, port.dtype, port.shape, strides)
            step = self._run(reorder(gapped, port), [step], node)
        return OnDevice(step, port)

    def _as_in_pytorch(self, node: Node) -> OnDevice:
        """A partition's result, with the strides that PyTorch would have given it."""
        step, port, bound = self._device(node)
        wanted = port_for(value(node))
        if not lies_as(value(node), port):
            step = self._run(reorder(port, wanted), [step], node)
            self._on_device[node] = OnDevice(step, wanted, bound)
        return OnDevice(step, wanted, bound)

    def _partition_result(self, node: Node) -> OnDevice | None:
        if node not in self._results:
            computes = node.op.startswith("call_") and not (node.meta.get(CONSTANT) or viewed(node))
            self._results[node] = self._try_partitions(node) if computes else None
        return self._results[node]

    def _try_partitions(self, node: Node) -> OnDevice | None:
        group = _fused_into(node)
        for members in [group, [node]] if len(group) > 1 else [group]:
            # oneDNN cannot tell the layout that it wants for all weights, such as grouped ones.
            for pack in (True, False):
                try:
                    return self._partition(members, pack)
                except ValueError as error:
                    reason = str(error)
            if len(members) > 1:
                log = get_logger("SYNGRAPH", "fusion")
                log.warning("not fused", nodes=[each.name for each in members], reason=reason)
        self.fallbacks[operator_name(node), reason] += 1
        return None

    def _partition(self, members: list[Node], pack: bool) -> OnDevice:
        def packed(operand: Operand, is_weights: bool) -> bool:
            marks = operand.meta if isinstance(operand, Node) else {}
            return bool(pack and is_weights and marks.get(CONSTANT) and marks.get(ANY_LAYOUT))

        def outer_port(operand: Operand, is_weights: bool) -> Port:
            if isinstance(operand, float):
                return port_for(operand)
            if packed(operand, is_weights):
                return port_for(value(operand), any_layout=True)
            return self._device(operand).port

        has_softmax = any(map(nans.is_softmax, members))
        if not self._repeatable and (has_softmax or any(map(nans.hides_nan, members))):
            raise Unsupported("oneDNN may lose a NaN here, and this graph cannot be run twice")
        subgraph, last = Subgraph(outer_port), members[-1]
        for member in members:
            subgraph.add(member, lower(member), bool(member.meta.get(ANY_LAYOUT)))
        partition = Partition(subgraph.name, subgraph.ops)
        if partition.output.shape != port_for(value(last)).shape:
            raise Unsupported("oneDNN gives its result another shape")
        operands = [subgraph.operands[port.id] for port in partition.inputs]
        given = [
            self._operand(operand, port, packed(operand, is_weights))
            for (operand, is_weights), port in zip(operands, partition.inputs, strict=True)
        ]
        inputs, bound = self._check_inputs(members, [operand for operand, _ in operands], given)
        self.partitions += 1
        if len(members) > 1:
            get_logger("SYNGRAPH", "fusion").info(subgraph.name, nodes=[m.name for m in members])
        result = OnDevice(self._run(partition, inputs, last), partition.output, bound)
        return self._checked(result, nans.FINITE) if has_softmax else result

    def _operand(self, operand: Operand, port: Port, packed: bool) -> OnDevice:
        if isinstance(operand, float):
            make = functools.partial(torch.tensor, [operand], dtype=torch.float32, device="cpu")
            port = port_for(operand)
            number = self._add(make, [], recipe=repr(operand))
            return self._upload_once(functools.partial(upload, port), number, port)
        if not packed:
            return self._device(operand)
        return self._upload_once(Packer(value(operand), port), self._fold(operand), port)

    def _check_inputs(
        self, members: list[Node], operands: list[Operand], given: list[OnDevice]
    ) -> tuple[list[Step], float]:
        """The partition's inputs, and the bound of its result."""
        pairs = [*zip(operands, given, strict=True)]
        known = {operand: each.bound for operand, each in pairs if isinstance(operand, Node)}
        bounds = nans.needed_bounds(members, known)
        steps = []
        for operand, each in pairs:
            if isinstance(operand, float):
                steps.append(each.step)
                continue
            checked = self._checked(each, bounds[operand])
            if self._on_device.get(operand) is each:
                self._on_device[operand] = checked  # Its later users need no check.
            steps.append(checked.step)
        return steps, bounds[members[-1]]

    def _checked(self, given: OnDevice, limit: float) -> OnDevice:
        if given.bound <= limit:
            return given
        check = functools.partial(nans.checked, given.port, limit)
        recipe = given.step.recipe and f"check {limit}"
        return OnDevice(self._add(check, [given.step], recipe=recipe), given.port, limit)


def _overlaps_itself(node: Node) -> bool:
    """By oneDNN's rule, which `expand` and `unfold` break, and some slices with a step."""
    reach = 1
    for stride, size in sorted(zip(value(node).stride(), value(node).shape, strict=True)):
        if size > 1:
            if stride < reach:
                return True
            reach = stride * size
    return False


def _fused_into(last: Node) -> list[Node]:
    """The nodes of the partition that ends in `last`, in the graph's order."""
    group, pending = {last}, [last] if try_lower(last) else []
    while pending:
        inputs = pending.pop().all_input_nodes
        found = {n for n in inputs if n.meta.get(FUSED) and not n.meta.get(CONSTANT)} - group
        group |= found
        pending += found
    return sorted(group)

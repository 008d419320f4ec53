"""A planned graph: steps to run in order, some of them only when the weights have changed."""

from __future__ import annotations

import hashlib
import weakref
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from pylog import get_logger
from xpurt._graph import Checksums
from xpurt.graph.nans import OutOfRange
from xpurt.graph.weights import addresses_of, extent

Values = dict["Step", Any]


@dataclass(eq=False)
class Step:
    function: Callable[..., Any]
    inputs: Sequence[Step] = ()
    # Only constants have one. With equal recipes and inputs, two steps have the same value.
    recipe: str | None = None
    released: bool = True


class _Schedule:
    """The steps that lead to `results`, less those whose values are `given`."""

    def __init__(self, steps: Sequence[Step], results: Collection[Step], given: Collection[Step]):
        self.needed = set(results)
        self._entries: list[tuple[Step, set[Step]]] = []
        for step in reversed(steps):
            if step in self.needed and step not in given:
                last_used = {used for used in step.inputs if used not in self.needed}
                self._entries.append((step, {used for used in last_used if used.released}))
                self.needed |= last_used
        self._entries.reverse()

    def run(self, values: Values) -> None:
        for step, finished in self._entries:
            values[step] = step.function(*[values[used] for used in step.inputs])
            for used in finished:
                del values[used]


@dataclass
class _Constant:
    value: Any


@dataclass
class _Binding:
    """The constants of one model."""

    checksums: list[int]
    values: Values
    constants: list[_Constant]  # Keeps them in `_shared`.
    watchers: list[weakref.ref[torch.Tensor]]


# Lets the programs of different input shapes share one copy of the weights.
_shared: weakref.WeakValueDictionary[bytes, _Constant] = weakref.WeakValueDictionary()


class Program:
    """Any thread may call it."""

    def __init__(
        self, inputs: Sequence[Step], steps: Sequence[Step], result: Step, repeatable: bool
    ) -> None:
        self._inputs, self._result, self._repeatable = inputs, result, repeatable
        self._folded = [step for step in steps if step.recipe is not None]
        self._each_call = _Schedule(steps, [result], {*inputs, *self._folded})
        self._constants = [step for step in self._folded if step in self._each_call.needed]
        sources = _Schedule(self._folded, self._constants, ()).needed
        self._weights = [position for position, step in enumerate(inputs) if step in sources]
        # Models of one class share a graph, so there is a binding for each.
        self._bindings: dict[tuple[int, ...], _Binding] = {}
        self._extents: list[int] = []  # A program is for one shape and strides of each weight.

    def __call__(self, arguments: Sequence[Any]) -> Any:
        weights = [arguments[position] for position in self._weights]
        key = tuple(map(id, weights))
        binding = self._bindings.get(key)
        self._extents = self._extents or [*map(extent, weights)]
        # Reading the weights takes a tenth of a call, so where the call can be repeated, it goes
        # ahead meanwhile.
        reading = Checksums(addresses_of(weights), self._extents)
        try:
            result = self._run(binding, arguments) if binding and self._repeatable else None
        except OutOfRange:
            if binding and binding.checksums == reading.result():
                raise
            result = None  # The old weights may be to blame.
        finally:
            checksums = reading.result()
        if binding is None or binding.checksums != checksums:
            del binding, result  # Their memory is free for the new ones.
            return self._run(self._bind(key, weights, checksums), arguments)
        return result if self._repeatable else self._run(binding, arguments)

    def _run(self, binding: _Binding, arguments: Sequence[Any]) -> Any:
        values = binding.values.copy()
        try:
            values.update(zip(self._inputs, arguments, strict=True))
            self._each_call.run(values)
            return values[self._result]
        finally:
            values.clear()  # A traceback would keep the memory.

    def _bind(
        self, key: tuple[int, ...], weights: list[torch.Tensor], checksums: list[int]
    ) -> _Binding:
        sources = [self._inputs[position] for position in self._weights]
        names = self._name_constants(sources, weights, checksums)
        constants = {step: kept for step in self._constants if (kept := _shared.get(names[step]))}
        self._bindings.pop(key, None)
        missing = [step for step in self._constants if step not in constants]
        values: Values = dict(zip(sources, weights, strict=True))
        try:
            _Schedule(self._folded, missing, ()).run(values)
            for step in missing:
                constants[step] = _shared.setdefault(names[step], _Constant(values[step]))
        finally:
            values.clear()
        if constants:
            log = get_logger("SYNGRAPH", "constants")
            log.info("constants", computed=len(missing), reused=len(constants) - len(missing))

        program = weakref.ref(self)

        def forget(_: object) -> None:
            if alive := program():
                alive._bindings.pop(key, None)

        binding = _Binding(
            checksums,
            {step: constant.value for step, constant in constants.items()},
            [*constants.values()],
            [weakref.ref(each, forget) for each in weights],
        )
        self._bindings[key] = binding
        return binding

    def _name_constants(
        self, sources: list[Step], weights: list[torch.Tensor], checksums: list[int]
    ) -> dict[Step, bytes]:
        # `weight.data = weight.data.t()` keeps the checksum, and only leads to another program.
        names = {
            step: repr((id(weight), checksum, weight.dtype, weight.shape, weight.stride())).encode()
            for step, weight, checksum in zip(sources, weights, checksums, strict=True)
        }
        for step in self._folded:
            origin = (step.recipe, [names.get(used) for used in step.inputs])
            names[step] = hashlib.blake2b(repr(origin).encode(), digest_size=16).digest()
        return names

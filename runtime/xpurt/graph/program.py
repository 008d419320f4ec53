"""A planned graph: steps to run in order, some of them only when the weights have changed."""

from __future__ import annotations

import hashlib
import weakref
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from pylog import get_logger
from xpurt._graph import fingerprint

Values = dict["Step", Any]


@dataclass(eq=False)
class Step:
    function: Callable[..., Any]
    inputs: Sequence[Step] = ()
    # Only constants have one. With equal recipes and inputs, two steps have the same value.
    recipe: str | None = None
    released: bool = True


def stamp(weight: torch.Tensor) -> tuple[int, ...]:
    """Changes when the weight does.

    Inference tensors count no versions, so all their bytes are read. Nor is a write through
    `.data` counted, so a sample of the others' bytes is read too.
    """
    address, uncounted = weight.data_ptr(), weight.is_inference()
    size = weight.nbytes
    if size and not weight.is_contiguous():
        last = sum((n - 1) * step for n, step in zip(weight.shape, weight.stride(), strict=True))
        size = (last + 1) * weight.itemsize
    version = 0 if uncounted else weight._version
    return id(weight), address, version, fingerprint(address, size, uncounted)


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

    stamps: list[tuple[int, ...]]
    constants: dict[Step, _Constant]
    watchers: list[weakref.ref[torch.Tensor]]


# Lets the programs of different input shapes share one copy of the weights.
_shared: weakref.WeakValueDictionary[bytes, _Constant] = weakref.WeakValueDictionary()


class Program:
    """Any thread may call it."""

    def __init__(self, inputs: Sequence[Step], steps: Sequence[Step], result: Step) -> None:
        self._inputs, self._result = inputs, result
        self._folded = [step for step in steps if step.recipe is not None]
        self._each_call = _Schedule(steps, [result], {*inputs, *self._folded})
        self._constants = [step for step in self._folded if step in self._each_call.needed]
        sources = _Schedule(self._folded, self._constants, ()).needed
        self._weights = [position for position, step in enumerate(inputs) if step in sources]
        # Models of one class share a graph, so there is a binding for each.
        self._bindings: dict[tuple[int, ...], _Binding] = {}

    def __call__(self, arguments: Sequence[Any]) -> Any:
        values = self._constants_for([arguments[position] for position in self._weights])
        try:
            values.update(zip(self._inputs, arguments, strict=True))
            self._each_call.run(values)
            return values[self._result]
        finally:
            values.clear()  # A traceback would keep the memory.

    def _constants_for(self, weights: list[torch.Tensor]) -> Values:
        key, stamps = tuple(map(id, weights)), [*map(stamp, weights)]
        binding = self._bindings.get(key)
        if binding is None or binding.stamps != stamps:
            del binding  # Its memory is free for the new one.
            binding = self._bind(key, weights, stamps)
        return {step: constant.value for step, constant in binding.constants.items()}

    def _bind(
        self, key: tuple[int, ...], weights: list[torch.Tensor], stamps: list[tuple[int, ...]]
    ) -> _Binding:
        sources = [self._inputs[position] for position in self._weights]
        names = self._name_constants(sources, weights, stamps)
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

        binding = _Binding(stamps, constants, [weakref.ref(weight, forget) for weight in weights])
        self._bindings[key] = binding
        return binding

    def _name_constants(
        self, sources: list[Step], weights: list[torch.Tensor], stamps: list[tuple[int, ...]]
    ) -> dict[Step, bytes]:
        # `weight.data = weight.data.t()` keeps the stamp, and only leads to another program.
        names = {
            step: repr((stamp, weight.dtype, weight.shape, weight.stride())).encode()
            for step, weight, stamp in zip(sources, weights, stamps, strict=True)
        }
        for step in self._folded:
            origin = (step.recipe, [names.get(used) for used in step.inputs])
            names[step] = hashlib.blake2b(repr(origin).encode(), digest_size=16).digest()
        return names

"""From the graph that Dynamo captured to something to call."""

import threading
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch._aot_autograd.utils import make_boxed_func
from torch._guards import CompileContext, TracingContext
from torch.fx import GraphModule
from torch.fx.experimental.symbolic_shapes import has_free_symbols
from torch.utils._python_dispatch import _disable_current_modes

import pylog
from xpurt import _native
from xpurt.graph.nans import OutOfRange
from xpurt.graph.nodes import describe_tensor
from xpurt.graph.optimizer import optimize, summary
from xpurt.graph.options import Options, read_options
from xpurt.graph.planner import Planner
from xpurt.graph.quantization import channel_parameters
from xpurt.graph.specialise import specialise
from xpurt.graph.weights import identify

Runner = Callable[[Sequence[Any]], Any]

_MOST_SHAPES = 64
_compiling = threading.RLock()  # Fake tensors are not thread-safe.


def compile_captured(
    module: GraphModule, example_inputs: Sequence[Any], options: Mapping[str, object]
) -> Callable[..., Any]:
    """AOTAutograd hands on a graph of ATen operators, and itself sees to mutation and aliasing."""
    settings = read_options(options)
    compiler = aot_autograd(
        inference_compiler=lambda graph, _: CompiledGraph(graph, settings),
        fw_compiler=_leave_training_to_pytorch,
        bw_compiler=lambda graph, _: make_boxed_func(graph.forward),
    )
    return compiler(module, example_inputs)


def _leave_training_to_pytorch(module: GraphModule, _: Sequence[Any]) -> Callable[..., Any]:
    reason = "gradients are on; call the model under torch.no_grad() or torch.inference_mode()"
    pylog.get_logger("SYNGRAPH", "fallback").warning("the graph stays with PyTorch", reason=reason)
    warnings.warn(f"the pylog backend leaves this graph to PyTorch: {reason}", stacklevel=1)
    return make_boxed_func(module.forward)


class CompiledGraph:
    """oneDNN compiles for fixed shapes, so a program is made on the first call with each."""

    _boxed_call = True

    def __init__(self, captured: GraphModule, options: Options) -> None:
        self._captured, self._options = captured, options
        self._compile_id = str(CompileContext.current_compile_id())
        metadata = TracingContext.get().fw_metadata
        self._weights = set(metadata.static_input_indices if metadata else ())
        inputs = [*enumerate(captured.graph.find_nodes(op="placeholder"))]
        # Dynamo's guards hold the other inputs' shapes and strides fixed.
        self._varying = [i for i, node in inputs if not _is_fixed(node.meta.get("val"))]
        scales = channel_parameters(captured)
        self._known = [i for i, node in inputs if node in scales and i in self._weights]
        self._runners: dict[object, Runner] = {}
        self._reported: set[tuple[str, str]] = set()

    def __call__(self, arguments: list[Any]) -> Any:
        _native.memory_allocated()  # Raises after a fork, before anything that could hang there.
        key = (
            _native.get_fp32_math_mode(),
            *(_signature(arguments[position]) for position in self._varying),
            *identify([arguments[position] for position in self._known]),
        )
        runner = self._runners.get(key) or self._add_runner(key, arguments)
        try:
            return runner(arguments)
        except OutOfRange as error:
            self._report("the call", str(error))
        return self._in_pytorch(arguments)

    def _in_pytorch(self, arguments: Sequence[Any]) -> Any:
        return self._captured.forward(*arguments)

    def _add_runner(self, key: object, arguments: Sequence[Any]) -> Runner:
        with _compiling, _disable_current_modes(), pylog.context(compile_id=self._compile_id):
            if key not in self._runners:
                if self._runners:
                    reason = "oneDNN compiles for each input shape, math mode and set of scales"
                    pylog.get_logger("SYNGRAPH", "recompile").warning("recompile", reason=reason)
                if len(self._runners) == _MOST_SHAPES:
                    del self._runners[next(iter(self._runners))]
                self._runners[key] = self._compile(arguments)
            return self._runners[key]

    def _compile(self, arguments: Sequence[Any]) -> Runner:
        try:
            module = specialise(self._captured, arguments, self._weights, self._known)
        except Exception as error:  # Such as a shape that depends on a tensor's values.
            self._report("the graph", summary(error))
            return self._in_pytorch
        module = optimize(module, self._options)
        start = time.perf_counter()
        planner = Planner(module)
        program = planner.plan()
        for (name, reason), count in planner.fallbacks.items():
            self._report(name, reason, op=name, nodes=count)
        tensors = [x for i, x in enumerate(arguments) if i not in self._weights]
        pylog.get_logger("SYNGRAPH", "partition").info(
            "partition",
            inputs=[describe_tensor(x) for x in tensors if isinstance(x, torch.Tensor)],
            partitions=planner.partitions,
            fallbacks=planner.fallbacks.total(),
            dur_us=round((time.perf_counter() - start) * 1e6, 3),
            depth=0,
        )
        return program

    def _report(self, what: str, reason: str, **fields: object) -> None:
        log = pylog.get_logger("SYNGRAPH", "fallback").bind(compile_id=self._compile_id)
        if (what, reason) not in self._reported and log.enabled(pylog.LogLevel.WARN):
            self._reported.add((what, reason))
            log.warning(f"{what} stays with PyTorch", **fields, reason=reason)


def _is_fixed(example: object) -> bool:
    return isinstance(example, torch.Tensor) and not has_free_symbols(example)


def _signature(argument: Any) -> object:
    return (argument.shape, argument.stride()) if isinstance(argument, torch.Tensor) else argument

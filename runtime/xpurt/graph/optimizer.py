"""Runs the passes, and logs each. A pass that fails leaves the graph as it found it."""

import copy
import time
from collections.abc import Callable

import torch
from torch.fx import GraphModule, Node, map_arg
from torch.utils._pytree import tree_leaves

from pylog import LogLevel, get_logger
from xpurt.graph.nodes import count_nodes, graph_text, infer_value, require_functional, value
from xpurt.graph.options import Options, Pass
from xpurt.graph.passes.constants import mark_constants

_log = get_logger("SYNGRAPH", "meta_optimizer")


class OptimizerError(RuntimeError):
    """Raised only with `fail_on_optimizer_errors`."""


def summary(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"


def optimize(module: GraphModule, options: Options) -> GraphModule:
    _dump("graph", "captured", module)
    nodes = count_nodes(module)
    if not options.passes:
        _log.info("no passes", reason="none is switched on", nodes=nodes)
    elif nodes < options.min_graph_nodes:
        _log.info("no passes", reason="the graph is below min_graph_nodes", nodes=nodes)
    else:
        module = _Optimizer(module, options).run()
    _dump("graph", "optimized", module)
    return module


class _Optimizer:
    def __init__(self, module: GraphModule, options: Options) -> None:
        self._module, self._options = module, options
        self._results = _results(module)
        self._start = time.perf_counter()

    def run(self) -> GraphModule:
        restore = _snapshot(self._module)
        last = self._options.iterations
        for iteration, each in [(i + 1, p) for i in range(last) for p in self._options.passes]:
            if self._out_of_time(each):
                break
            if each.repeats or iteration == last:
                self._run_pass(each, iteration)
        if self._options.verify_at_end:
            try:
                self._verify()
            except Exception as error:
                self._fail("meta_optimizer", "every pass is undone", error)
                return restore()
        return self._module

    def _out_of_time(self, following: Pass) -> bool:
        limit = self._options.timeout_ms
        late = 0 < limit < (time.perf_counter() - self._start) * 1000
        if late:
            error = TimeoutError(f"meta_optimizer_timeout_ms={limit} ran out")
            self._fail("meta_optimizer", f"the passes from {following.name} on are skipped", error)
        return late

    def _run_pass(self, each: Pass, iteration: int) -> None:
        module, start = self._module, time.perf_counter()
        restore, before, nodes = _snapshot(module), _structure(module), count_nodes(module)
        try:
            each.run(module)
            if _structure(module) != before:
                _refresh(module)
            if self._options.verify_each:
                self._verify()
        except Exception as error:
            self._fail(each.name, f"{each.name} is skipped", error)
            self._module = restore()
            return
        get_logger("SYNGRAPH", each.name).info(
            each.name,
            nodes_before=nodes,
            nodes_after=count_nodes(module),
            **module.meta.pop("report", {}),
            iteration=iteration,
            dur_us=round((time.perf_counter() - start) * 1e6, 3),
            depth=0,
        )
        if _structure(module) != before:
            _dump(each.name, "graph", module)

    def _verify(self) -> None:
        module = self._module
        module.graph.lint()
        require_functional(module)
        if (results := _results(module)) != self._results:
            raise ValueError(f"the results were {self._results}, and are {results}")

    def _fail(self, sub: str, consequence: str, error: Exception) -> None:
        log = get_logger("SYNGRAPH", sub)
        if self._options.fail_on_errors:
            log.error(f"{sub} failed", reason=summary(error))
            raise OptimizerError(f"{sub} failed: {summary(error)}") from error
        log.warning(consequence, reason=summary(error))


def _refresh(module: GraphModule) -> None:
    module.graph.lint()
    module.graph.eliminate_dead_code()
    for node in module.graph.nodes:
        if node.op not in ("placeholder", "output"):
            infer_value(node)
    mark_constants(module)


def _snapshot(module: GraphModule) -> Callable[[], GraphModule]:
    graph, meta = copy.deepcopy(module.graph), dict(module.meta)

    def restore() -> GraphModule:
        restored = GraphModule(module, graph)
        restored.meta = meta
        return restored

    return restore


def _structure(module: GraphModule) -> str:
    return repr(
        [
            (node, node.target, node.args, node.kwargs, "val" in node.meta)
            for node in module.graph.nodes
        ]
    )


def _results(module: GraphModule) -> str:
    def kind(node: Node) -> str:
        found = value(node)
        return f"{found.dtype}{[*found.shape]}" if isinstance(found, torch.Tensor) else "value"

    return ", ".join(map(str, tree_leaves(map_arg(module.graph.output_node().args, kind))))


def _dump(sub: str, message: str, module: GraphModule) -> None:
    log = get_logger("SYNGRAPH", sub)
    if log.enabled(LogLevel.DEBUG):
        log.debug(message, text=graph_text(module))

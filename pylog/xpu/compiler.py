"""`torch.compile(model, backend="pylog")`. PyTorch finds it through an entry point."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pylog.xpu import _runtime_installed

if TYPE_CHECKING:
    from torch.fx import GraphModule


def compile_graph(
    module: GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, object] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    if not _runtime_installed():
        raise ModuleNotFoundError(
            "the pylog backend needs the operator runtime, ipex-log-runtime (x86-64, 2 GB). "
            "Install it from a clone of ipex-log with: pip install ./runtime",
            name="xpurt",
        )
    if mode is not None:
        raise ValueError(f"the pylog backend has no mode={mode!r}: it takes only `options`")

    from xpurt.graph.backend import compile_captured

    return compile_captured(module, example_inputs, options or {})

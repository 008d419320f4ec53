"""`torch.compile(model, backend="pylog")`. PyTorch finds it through an entry point."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pylog.xpu._runtime import require_runtime

if TYPE_CHECKING:
    from torch.fx import GraphModule


def compile_graph(
    module: GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, object] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    require_runtime("the pylog backend")
    if mode is not None:
        raise ValueError(f"the pylog backend has no mode={mode!r}: it takes only `options`")

    from xpurt.graph.backend import compile_captured

    return compile_captured(module, example_inputs, options or {})

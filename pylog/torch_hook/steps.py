"""RUNTIME/step: one record for each optimizer step."""

import time
from collections.abc import Callable

from torch._compile import _disable_dynamo
from torch.compiler import is_dynamo_compiling
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.utils.hooks import RemovableHandle

from pylog import LogLevel, get_logger
from pylog.torch_hook import startup
from pylog.torch_hook.problems import contained

_log = get_logger("RUNTIME", "step")


class StepWatch:
    def __init__(self, take_recent_peak: Callable[[], dict[str, object]]) -> None:
        self._take_recent_peak = take_recent_peak
        self._registration: RemovableHandle | None = None
        self._count = 0
        self._last_end_ns = 0

    def selected(self) -> bool:
        return _log.enabled(LogLevel.INFO)

    def switch(self, on: bool) -> None:
        if on and self._registration is None:
            self._last_end_ns = time.monotonic_ns()
            self._registration = register_optimizer_step_post_hook(self._after_step)
        elif not on and self._registration is not None:
            self._registration.remove()
            self._registration = None

    def _after_step(self, optimizer: object, args: object, kwargs: object) -> None:
        # A record would break the graph, which under `fullgraph` is an error.
        if not is_dynamo_compiling():
            self._write(type(optimizer).__name__)

    @_disable_dynamo  # Unlike torch.compiler.disable, it does not import the compiler now.
    def _write(self, optimizer: str) -> None:
        now = time.monotonic_ns()
        duration_us = (now - self._last_end_ns) / 1000
        self._last_end_ns = now
        self._count += 1
        if self._count == 1:  # By now the program has chosen its threads and joined its group.
            with contained("the process"):
                startup.announce()
        _log.info(
            "optimizer step",
            iter=self._count,
            dur_us=duration_us,
            **self._take_recent_peak(),
            optimizer=optimizer,
        )

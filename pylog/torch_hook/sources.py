"""Switches each source of records on when the settings select it, and off when they do not."""

import functools
import os
import threading

from pylog import LogLevel, get_log_component, get_logger
from pylog._core import native
from pylog.torch_hook import accelerators, build, startup
from pylog.torch_hook.compiles import CompileWatch
from pylog.torch_hook.native_hook import NativeHook
from pylog.torch_hook.problems import warn
from pylog.torch_hook.steps import StepWatch


class Sources:
    def __init__(self) -> None:
        self._hook: NativeHook | None = None
        self._hook_tried = False
        self._compiles = CompileWatch(self._set_compiling)
        self._steps = StepWatch(self._take_recent_peak)
        startup.announce()
        accelerators.when_initialised(startup.announce_devices)

    def follow_settings(self) -> None:
        steps = self._steps.selected()
        # A step's record needs the hook for its peak.
        hooked = steps or _selected("OPS") or _selected("MEMORY")
        if hooked and not self._hook_tried:
            self._load_hook()
        if self._hook:
            self._hook.switch(hooked)
        self._steps.switch(steps)
        # It also tells the hook which operators only trace.
        self._compiles.switch(_selected("SYNGRAPH") or (hooked and self._hook is not None))

    def _load_hook(self) -> None:
        try:
            self._hook = NativeHook()
        except build.BuildError as error:
            warn(f"PyTorch's operators and memory are not logged: {error}")
        else:
            accelerators.when_initialised(self._hook.watch_accelerator)
        self._hook_tried = True

    def _set_compiling(self, compiling: bool) -> None:
        if self._hook:
            self._hook.set_compiling(compiling)

    def _take_recent_peak(self) -> dict[str, object]:
        return self._hook.take_recent_peak() if self._hook else {}


def _selected(component: str) -> bool:
    """Whether it, or any sub-component, may write. Those cannot be listed, so ask the filter."""
    names_a_sub = f"{component}/" in get_log_component().upper().replace(" ", "")
    return get_logger(component).enabled(LogLevel.ERR) or (
        names_a_sub and native.any_enabled(LogLevel.ERR)
    )


_sources = functools.cache(Sources)
_lock = threading.RLock()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)


def follow_settings() -> None:
    with _lock:
        _sources().follow_settings()

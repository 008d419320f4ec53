"""The Python side of cpp/hook.cpp."""

import ctypes
import os

from pylog.torch_hook import accelerators, build
from pylog.torch_hook.problems import warn


class NativeHook:
    """Operators and memory. Make one a process; raises `build.BuildError`."""

    def __init__(self) -> None:
        self._library = build.load("hook.cpp", build.hook_flags())
        self._library.pylog_take_recent_peak.restype = ctypes.c_int64
        self._library.pylog_install(os.fsencode(f"{build.TORCH}/"))
        if "WORLD_SIZE" in os.environ:
            self._library.pylog_show_collective_count()

    def switch(self, on: bool) -> None:
        self._library.pylog_switch(ctypes.c_bool(on))

    def set_compiling(self, compiling: bool) -> None:
        """While this thread compiles, its operators are not logged."""
        self._library.pylog_set_compiling(ctypes.c_bool(compiling))

    def take_recent_peak(self) -> dict[str, object]:
        """The fields `peak`, in bytes since the last call, and `device`."""
        device = ctypes.c_char_p()
        peak = self._library.pylog_take_recent_peak(ctypes.byref(device))
        return {"peak": peak, "device": (device.value or b"").decode()}

    def watch_accelerator(self, kind: str) -> None:
        """`kind` is "cuda" or "xpu", and must be initialised."""
        try:
            library = build.load("accelerator.cpp", accelerators.build_flags(kind))
        except build.BuildError as error:
            warn(f"{kind} is not logged in full: {error}")
            return
        if kind == "cuda":
            self._library.pylog_set_capture_test(library.pylog_is_capturing)
        library.pylog_listen_to_cache.restype = ctypes.c_bool
        if not library.pylog_listen_to_cache(self._library.pylog_on_cache_event):
            warn(f"{kind} memory is not logged: only PyTorch's own caching allocator can be")

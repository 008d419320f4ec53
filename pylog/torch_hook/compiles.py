"""SYNGRAPH: reads the structured trace that torch.compile writes to the `torch.__trace` logger."""

import json
import logging
import re
import threading
import time
from collections.abc import Callable
from typing import Any

from pylog import LogLevel, get_logger
from pylog.torch_hook.problems import contained

# The only pass whose end PyTorch leaves out after an exception. It traces on fake tensors anyway.
_NEVER_WAITED_FOR = "compiled_autograd"
# Not `fx_graph_runnable`, which holds the environment, nor the guards, which may hold values.
_DUMPS = {
    "dynamo_output_graph": "graph",
    "aot_inference_graph": "graph",
    "aot_joint_graph": "graph",
    "aot_forward_graph": "graph",
    "aot_backward_graph": "graph",
    "inductor_post_grad_graph": "graph",
    "inductor_output_code": "code",
}


class _OpenPasses(threading.local):
    def __init__(self) -> None:
        self.starts: list[tuple[str, int]] = []


class CompileWatch(logging.Handler):
    def __init__(self, set_compiling: Callable[[bool], None]) -> None:
        super().__init__()
        self._set_compiling = set_compiling
        self._open = _OpenPasses()
        self._compiling_threads: set[int] = set()

    def switch(self, on: bool) -> None:
        trace = logging.getLogger("torch.__trace")
        if on and self not in trace.handlers:
            # First: PyTorch's handler removes itself while the list is walked, skipping the next.
            trace.handlers = [self, *trace.handlers]
        elif not on and not self._compiling_threads:  # Or a thread would stay marked as compiling.
            trace.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        with contained("torch.compile"):
            self._read(vars(record)["metadata"], vars(record)["payload"] or "")

    def _read(self, metadata: dict[str, Any], payload: str) -> None:
        kind, details = next(iter(metadata.items()))
        if kind == "artifact":
            kind = details["name"]
        which = _compile_id(metadata)
        if kind == "chromium_event":
            self._time_pass(json.loads(payload), which)
        elif kind == "compilation_metrics":
            _report_capture(details, which)
        elif kind == "dynamo_graph_break_reason":
            _report_graph_break(payload, which)
        elif kind == "recompile_reasons":
            _report_recompile(payload, which)
        elif kind in _DUMPS:
            get_logger("SYNGRAPH", _DUMPS[kind]).debug(kind, **which, text=payload)

    def _time_pass(self, event: dict[str, Any], which: dict[str, str]) -> None:
        name, starts = event["name"], self._open.starts
        if event["ph"] == "i":  # A moment, such as a hit in a cache.
            get_logger("SYNGRAPH", "cache").info(name, **which)
        elif event["ph"] == "B" and name != _NEVER_WAITED_FOR:
            starts.append((name, time.monotonic_ns()))
        elif event["ph"] == "E" and name in dict(starts):
            while (ended := starts.pop())[0] != name:
                pass
            duration_us = (time.monotonic_ns() - ended[1]) / 1000
            get_logger("SYNGRAPH", name).info(name, **which, dur_us=duration_us, depth=len(starts))
        mark = self._compiling_threads.add if starts else self._compiling_threads.discard
        mark(threading.get_ident())
        self._set_compiling(bool(starts))


def _compile_id(metadata: dict[str, Any]) -> dict[str, str]:
    """As PyTorch's own messages write it: the frame, then how often it was compiled before."""
    if "frame_id" not in metadata:
        return {}
    return {"compile_id": f"{metadata['frame_id']}/{metadata['frame_compile_id']}"}


def _report_capture(metrics: dict[str, Any], which: dict[str, str]) -> None:
    log = get_logger("SYNGRAPH", "capture")
    at = f"{metrics['co_filename']}:{metrics['co_firstlineno']}"
    fields = {**which, "function": metrics["co_name"], "at": at}
    if metrics["fail_type"]:
        log.warning("not compiled", **fields, reason=metrics["fail_reason"])
    elif metrics["graph_op_count"]:
        log.info("captured", **fields, ops=metrics["graph_op_count"], guards=metrics["guard_count"])


def _report_graph_break(report: str, which: dict[str, str]) -> None:
    log = get_logger("SYNGRAPH", "graph_break")
    # The report ends with PyTorch's own traceback.
    report = report.partition("\nTraceback (most recent call last):")[0].strip()
    explained = re.search(r"(.+)\n\s+Explanation: (.+)", report)
    reason = ": ".join(explained.groups()) if explained else report.partition("\n")[0]
    fields = {**which, "reason": reason}
    if places := re.findall(r'File "(.+)", line (\d+)', report):
        fields["at"] = ":".join(places[-1])
    if log.enabled(LogLevel.DEBUG):
        fields["text"] = report
    log.warning("graph break", **fields)


def _report_recompile(payload: str, which: dict[str, str]) -> None:
    # One reason comes as plain text, and any other number as a JSON list.
    reasons = json.loads(payload) if payload.startswith("[\n") else [payload]
    reason = "; ".join(reasons) or "not known"
    get_logger("SYNGRAPH", "recompile").warning("recompile", **which, reason=reason)

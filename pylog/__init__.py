"""Structured logging for people who debug ML operator runtimes.

PYTEST_DONT_REWRITE: pytest would treat this as part of our plugin, and warn if it came first.
"""

import sys as _sys

from pylog._context import context
from pylog._core import flush, stats
from pylog._event import Event, RunningEvent
from pylog._levels import LogLevel
from pylog._logger import Logger, get_logger
from pylog._settings import (
    configure,
    get_log_component,
    get_log_level,
    get_log_output_file_path,
    get_log_rotate_file_size,
    get_log_split_file_size,
    set_log_component,
    set_log_level,
    set_log_output_file_path,
    set_log_rotate_file_size,
    set_log_split_file_size,
)

__all__ = [
    "Event",
    "Handler",
    "LogLevel",
    "Logger",
    "Record",
    "RunningEvent",
    "add_sink",
    "capture",
    "configure",
    "context",
    "flush",
    "get_log_component",
    "get_log_level",
    "get_log_output_file_path",
    "get_log_rotate_file_size",
    "get_log_split_file_size",
    "get_logger",
    "loguru_sink",
    "read",
    "set_log_component",
    "set_log_level",
    "set_log_output_file_path",
    "set_log_rotate_file_size",
    "set_log_split_file_size",
    "stats",
    "to_logging",
    "to_loguru",
]

if "ipykernel.zmqshell" in _sys.modules:
    from pylog.bridges import notebook as _notebook

    _notebook.attach()

# Type checkers need only the name, and importing typing would double our import time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from pylog import xpu as xpu
    from pylog._record import Record
    from pylog.bridges.capturing import capture
    from pylog.bridges.destinations import to_logging, to_loguru
    from pylog.bridges.sinks import add_sink
    from pylog.bridges.sources import Handler, loguru_sink
    from pylog.reader.records import read
else:
    _LOADED_WHEN_USED = {
        "Handler": "pylog.bridges.sources",
        "Record": "pylog._record",
        "add_sink": "pylog.bridges.sinks",
        "capture": "pylog.bridges.capturing",
        "loguru_sink": "pylog.bridges.sources",
        "read": "pylog.reader.records",
        "to_logging": "pylog.bridges.destinations",
        "to_loguru": "pylog.bridges.destinations",
    }

    def __getattr__(name: str) -> object:
        import importlib

        if name == "xpu":
            return importlib.import_module("pylog.xpu")
        if name in _LOADED_WHEN_USED:
            return getattr(importlib.import_module(_LOADED_WHEN_USED[name]), name)
        raise AttributeError(f"module 'pylog' has no attribute {name!r}")

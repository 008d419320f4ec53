"""Structured logging for people who debug ML operator runtimes."""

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
    "LogLevel",
    "Logger",
    "RunningEvent",
    "configure",
    "context",
    "flush",
    "get_log_component",
    "get_log_level",
    "get_log_output_file_path",
    "get_log_rotate_file_size",
    "get_log_split_file_size",
    "get_logger",
    "read",
    "set_log_component",
    "set_log_level",
    "set_log_output_file_path",
    "set_log_rotate_file_size",
    "set_log_split_file_size",
    "stats",
]

# Type checkers need only the name, and importing typing would double our import time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from pylog import xpu as xpu
    from pylog.reader.records import read
else:

    def __getattr__(name: str) -> object:
        if name == "xpu":
            import importlib

            return importlib.import_module("pylog.xpu")
        if name == "read":
            from pylog.reader.records import read

            return read
        raise AttributeError(f"module 'pylog' has no attribute {name!r}")

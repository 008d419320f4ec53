"""`logging` and loguru as destinations. Neither is sent a record that came from it."""

import logging
from collections.abc import Container
from typing import Any

from pylog._record import Record
from pylog.bridges.sinks import Sink
from pylog.bridges.sources import FROM_LOGGING, FROM_LOGURU, NOT_EXTRA, WRITTEN_BY

_LOGGING_LEVELS = {"TRACE": 5, "DEBUG": 10, "INFO": 20, "WARN": 30, "ERR": 40, "CRITICAL": 50}
_LOGURU_LEVELS = {"WARN": "WARNING", "ERR": "ERROR"}
_TAKEN_IN_LOGGING = NOT_EXTRA | set(dir(logging.LogRecord))


def _logger_name(record: Record) -> str:
    return f"pylog.{record.component}.{record.sub}" if record.sub else f"pylog.{record.component}"


def _extras(record: Record, taken: Container[str] = ()) -> dict[str, object]:
    """A field whose name is in use gets a trailing underscore, as it does in the log."""
    ours = {"component": record.component, "sub": record.sub, WRITTEN_BY: record.pid}
    extras = {}
    for name, value in record.fields.items():
        if name in ours or name in taken:
            while name in record.fields or name in extras:
                name += "_"
        extras[name] = value
    return extras | ours


def _give_to_logging(record: Record) -> None:
    logger, level = logging.getLogger(_logger_name(record)), _LOGGING_LEVELS[record.level]
    if not logger.isEnabledFor(level):
        return
    made = logger.makeRecord(logger.name, level, "", 0, record.message, (), None)
    vars(made).update(_extras(record, _TAKEN_IN_LOGGING))
    created = record.time.timestamp()
    made.relativeCreated -= (made.created - created) * 1000
    made.created, made.msecs = created, float(record.time.microsecond // 1000)
    made.thread, made.threadName = record.tid, str(record.tid)
    if level < logging.DEBUG:
        made.levelname = record.level  # logging has no name for it
    if isinstance(traceback := record.fields.get("traceback"), str):
        made.exc_text = traceback
    logger.handle(made)


def to_logging() -> Sink:
    """Also give each record to the `logging` logger `pylog.<component>[.<sub>]`."""
    return Sink(_give_to_logging, except_source=FROM_LOGGING)


def to_loguru() -> Sink:
    """Also give each record to loguru, under the name `pylog.<component>[.<sub>]`."""
    from loguru import logger

    def give(record: Record) -> None:
        def as_logged(made: Any) -> None:
            # Of loguru's own subclass, which knows its time formats.
            time = made["time"].combine(record.time.date(), record.time.timetz())
            made["elapsed"] -= made["time"] - time
            made.update(time=time, name=_logger_name(record), function="", line=0)
            made["thread"].id, made["thread"].name = record.tid, str(record.tid)

        level = _LOGURU_LEVELS.get(record.level, record.level)
        logger.bind(**_extras(record)).patch(as_logged).log(level, record.message)

    return Sink(give, except_source=FROM_LOGURU)

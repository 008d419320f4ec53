"""`logging` and loguru as sources: their records go under APP, with the logger's name."""

import functools
import logging
import os
from collections.abc import Callable
from typing import Any

from pylog._core import native
from pylog._logger import Logger, get_logger
from pylog._render import exception_fields
from pylog.bridges.sinks import delivery

FROM_LOGGING, FROM_LOGURU = b"logging", b"loguru"
# The extra that marks a record as one of ours, with the pid of the process that has written it.
WRITTEN_BY = "pylog_pid"
_IN_EVERY_RECORD = frozenset(vars(logging.LogRecord("", 0, "", 0, "", (), None)))
NOT_EXTRA = _IN_EVERY_RECORD | {"message", "asctime"}


@functools.lru_cache(maxsize=1024)
def _method(name: str, number: int) -> Callable[..., None]:
    """Both libraries number their levels in tens; loguru's TRACE is 5 and its SUCCESS 25."""
    log: Logger = get_logger("APP", name)
    methods = (log.trace, log.debug, log.info, log.warning, log.error, log.critical)
    return methods[max(0, min(number // 10, len(methods) - 1))]


def _write(
    source: bytes,
    thread_id: int | None,
    method: Callable[..., None],
    message: str,
    fields: dict[str, object],
    error: BaseException | None,
) -> None:
    if WRITTEN_BY in fields and fields[WRITTEN_BY] == os.getpid():
        return
    if error is not None:
        fields = exception_fields(error) | fields
    # With no arguments, the message is not formatted again.
    if delivery.thread_id is None:  # there has been no sink, so nothing asks for the source
        method(message, **fields)
    else:
        # What a sink logs may get here on another thread, through the other logger's own queue.
        from_sink = thread_id == delivery.thread_id
        native.write_from(native.FROM_SINK if from_sink else source, method, message, fields)


class Handler(logging.Handler):
    """`logging.getLogger().addHandler(pylog.Handler())`"""

    def handle(self, record: logging.LogRecord) -> bool:
        if self.filters:
            return super().handle(record)
        self.emit(record)  # without the handler's lock, which the core does not need
        return True

    def emit(self, record: logging.LogRecord) -> None:
        try:
            values = vars(record)
            fields: dict[str, object] = {}
            if len(values) > len(_IN_EVERY_RECORD):
                fields = {str(k): value for k, value in values.items() if k not in NOT_EXTRA}
            if record.stack_info:
                fields["stack"] = record.stack_info
            error = record.exc_info[1] if record.exc_info else None
            method = _method(record.name, record.levelno)
            _write(FROM_LOGGING, record.thread, method, record.getMessage(), fields, error)
        except Exception:
            self.handleError(record)

    def flush(self) -> None:
        native.flush()  # not waiting for sinks, which may be waiting for logging's lock


def loguru_sink() -> Callable[[Any], None]:
    """`logger.add(pylog.loguru_sink())`"""

    def sink(message: Any) -> None:
        record = message.record
        error = record["exception"].value if record["exception"] else None
        fields = {str(name): value for name, value in record["extra"].items()}
        method = _method(record["name"] or "", record["level"].no)
        _write(FROM_LOGURU, record["thread"].id, method, record["message"], fields, error)

    return sink

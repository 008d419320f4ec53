"""`logging` and loguru as sources: their records go under APP, with the logger's name."""

import functools
import logging
from collections.abc import Callable, Mapping
from typing import Any

from pylog._core import native
from pylog._logger import Logger, get_logger
from pylog._render import exception_fields

_NOT_EXTRA = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}


@functools.lru_cache(maxsize=1024)
def _method(name: str, number: int) -> Callable[..., None]:
    """Both libraries number their levels in tens; loguru's TRACE is 5 and its SUCCESS 25."""
    log: Logger = get_logger("APP", name)
    methods = (log.trace, log.debug, log.info, log.warning, log.error, log.critical)
    return methods[max(0, min(number // 10, len(methods) - 1))]


def _write(
    name: str, number: int, message: str, fields: Mapping[str, object], error: BaseException | None
) -> None:
    if error is not None:
        fields = {**exception_fields(error), **fields}
    _method(name, number)(message, **fields)  # with no arguments, it is not formatted again


class Handler(logging.Handler):
    """`logging.getLogger().addHandler(pylog.Handler())`"""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            fields = {str(k): value for k, value in vars(record).items() if k not in _NOT_EXTRA}
            if record.stack_info:
                fields["stack"] = record.stack_info
            error = record.exc_info[1] if record.exc_info else None
            _write(record.name, record.levelno, record.getMessage(), fields, error)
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
        _write(record["name"] or "", record["level"].no, record["message"], fields, error)

    return sink

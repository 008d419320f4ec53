"""Loggers. The methods that are called for every record come from the native base class."""

from __future__ import annotations

import functools
import sys

from pylog._core import native
from pylog._event import Event
from pylog._levels import LevelLike, LogLevel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import EllipsisType as Default

_STALL_TIME_OF_THE_SETTINGS = -1.0


class Logger(native.LoggerBase):
    """Writes records under one component and sub-component."""

    __slots__ = ("_component", "_fields", "_sub")

    def __init__(self, component: str, sub: str, fields: dict[str, object]) -> None:
        self._component, self._sub, self._fields = component, sub, fields
        self._set_up(component, sub, fields)

    def __repr__(self) -> str:
        return f"pylog.get_logger({self._component!r}, {self._sub!r})"

    def __reduce__(self) -> tuple[type[Logger], tuple[str, str, dict[str, object]]]:
        """A model or a data set that holds a logger must still be copied and sent to workers."""
        return Logger, (self._component, self._sub, self._fields)

    def bind(self, /, **fields: object) -> Logger:
        """A logger that adds these fields to each record."""
        return Logger(self._component, self._sub, self._fields | fields)

    def exception(self, message: object, /, *args: object, **fields: object) -> None:
        """Write at ERR, with the exception that is being handled as `error` and `traceback`."""
        error = sys.exception()
        if error is not None and self.enabled(LogLevel.ERR):
            from pylog._render import exception_fields

            fields = exception_fields(error) | fields
        self.error(message, *args, **fields)

    def event(
        self,
        name: str,
        /,
        level: LevelLike = LogLevel.INFO,
        timeout: float | Default | None = ...,
        **fields: object,
    ) -> Event:
        """Time a block or a function. `timeout` is its stall time in seconds; None is never."""
        if callable(name):
            raise TypeError('give the event a name: @log.event("name")')
        if timeout is ...:
            timeout = _STALL_TIME_OF_THE_SETTINGS
        elif timeout is not None and not timeout >= 0:
            raise ValueError(
                f"timeout={timeout!r} is not valid: it is a number of seconds, or None"
            )
        number = native.level_number(level)
        return Event(functools.partial(self._start, number, timeout or 0.0, name, **fields))


def get_logger(component: str = "APP", sub: str = "") -> Logger:
    """A name that is not a component, such as `__name__`, is a sub-component of APP."""
    return Logger(component, sub or "", {})

"""Collects records in memory, for tests."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any, overload

from pylog._levels import LevelLike, LogLevel
from pylog._record import Record
from pylog._settings import configure, get_log_level
from pylog.bridges.sinks import add_sink, delivery


class Captured(Sequence[Record]):
    """The records so far. Each look at them first waits for those on their way."""

    def __init__(self, records: list[Record]) -> None:
        self._records = records

    def _now(self) -> list[Record]:
        delivery.wait()
        return self._records

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        return self._now()[index]

    def __iter__(self) -> Iterator[Record]:
        return iter(self._now().copy())

    def __len__(self) -> int:
        return len(self._now())

    def __eq__(self, other: object) -> bool:
        return self._now() == other

    def __repr__(self) -> str:
        return repr(self._now())

    @property
    def messages(self) -> list[str]:
        return [record.message for record in self]

    def clear(self) -> None:
        self._now().clear()


@contextlib.contextmanager
def capture(level: LevelLike | None = None, component: str | None = None) -> Iterator[Captured]:
    """Collect this process's records. `level` and `component` hold for the block.

    If logging is off, it is on for the block, at TRACE by default, and nothing is written.
    """
    changes: dict[str, Any] = {}
    if get_log_level() == LogLevel.DISABLED:
        changes.update(level=LogLevel.TRACE, output=os.devnull)
    if level is not None:
        changes["level"] = level
    if component is not None:
        changes["component"] = component
    records: list[Record] = []
    with configure(**changes), add_sink(records.append):
        yield Captured(records)

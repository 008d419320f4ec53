"""`pylog.read`: a log's records as Python values."""

import json
import os
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pylog._record import BYTE_ESCAPE, Record, restored
from pylog.reader.escapes import for_json
from pylog.reader.filters import Filters
from pylog.reader.lines import parts_of
from pylog.reader.reading import Reading, Row

if TYPE_CHECKING:
    import pandas


def record_of(row: Row) -> Record:
    _, time, level, origin, author, message, fields = row
    component, _, sub = restored(origin).partition("/")
    values = json.loads(fields) if fields else {}
    if fields and BYTE_ESCAPE in for_json(fields):
        values = restored(values)
    when = datetime.fromisoformat(time)
    return Record(when, level, component, sub, *parts_of(author), restored(message), values)


class Records:
    """Each loop over it reads the logs afresh, a block at a time."""

    def __init__(self, names: list[str], filters: Filters) -> None:
        self._names = names
        self._filters = filters
        self._reading = Reading(names, filters)
        self._is_used = False

    def __iter__(self) -> Iterator[Record]:
        if self._is_used:
            self._reading = Reading(self._names, self._filters)
        self._is_used = True
        return map(record_of, self._reading.rows())

    @property
    def skipped(self) -> int:
        """How many lines the latest loop has met that were no records."""
        return self._reading.skipped

    def to_pandas(self) -> "pandas.DataFrame":
        """A column for each field, with `_` after a name that is taken; times are in UTC."""
        import pandas

        # With pyarrow installed, pandas would keep text in Arrow, which has no lone surrogates.
        with pandas.option_context("mode.string_storage", "python"):
            frame = pandas.DataFrame(list(self), columns=list(Record._fields), dtype=object)
            fields = pandas.DataFrame(list(frame.pop("fields")), dtype=object)
            frame["time"] = pandas.to_datetime(frame["time"], utc=True)
            frame["rank"] = frame["rank"].astype("Int64")
            fields = fields.rename(columns=lambda name: name + "_" * (name in frame))
            return frame.join(fields).infer_objects()


def read(path: str | os.PathLike[str], *more: str | os.PathLike[str], **filters: Any) -> Records:
    """The records that `pylog cat` gives; the keywords are its filters, such as `level="WARN"`.

    Raises ValueError for a bad filter, and where there is no log or it has another format.
    """
    return Records([os.fsdecode(name) for name in (path, *more)], Filters(**filters))

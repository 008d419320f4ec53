"""Everything that `pylog stats` tells, from one pass over the logs."""

import collections
from typing import Any, Protocol

from pylog.analysis.columns import Kind, columns_with
from pylog.analysis.memory import MEMORY_COLUMNS, Memory
from pylog.analysis.notable import NOTABLE_COLUMNS, Notable
from pylog.analysis.timings import Timings, timing_columns
from pylog.reader.database import THREADS
from pylog.reader.reading import Reading

Summary = dict[str, Any]


class Part(Protocol):
    def add(self, table: str, kinds: set[Kind]) -> None: ...
    def result(self) -> Summary: ...


def summarize(reading: Reading, *more: Part, by_shape: bool = False) -> Summary:
    """What `--json` prints; docs/reading.md lists the keys."""
    database = reading.database
    parts: list[Part] = [Notable(database), Timings(database, by_shape), Memory(database), *more]
    columns = columns_with(MEMORY_COLUMNS, timing_columns(by_shape), NOTABLE_COLUMNS)

    levels: collections.Counter[str] = collections.Counter()
    first, last = [], []
    database.execute("SET threads = 1")  # the reader's own threads fill the cores
    for table in reading.tables(columns):
        groups = database.execute(f"""
            SELECT kind, level, count(*), min(micros), max(micros) FROM {table} GROUP BY ALL
        """).fetchall()
        for _, level, count, earliest, latest in groups:
            levels[level] += count
            first.append(earliest)
            last.append(latest)
        for part in parts:
            part.add(table, {Kind(kind) for kind, *_ in groups})

    database.execute(f"SET threads = {THREADS}")
    summary: Summary = {
        "logs": [log.path for log in reading.logs],
        "records": levels.total(),
        "levels": dict(sorted(levels.items())),
        "seconds": (max(last, default=0) - min(first, default=0)) / 1e6,
        "skipped": reading.skipped,
        "beginning_is_gone": any(log.beginning_is_gone for log in reading.logs),
    }
    for part in parts:
        summary |= part.result()
    return summary

"""Summaries as tables of text, for the terminal and the report alike."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pylog.analysis.summary import Summary
from pylog.analysis.wording import counted, details, duration, plain, size
from pylog.reader.escapes import for_screen

_LONGEST_CELL = 300


class Column(NamedTuple):
    title: str
    cell: Callable[[Any], object]
    is_number: bool = False


class Table(NamedTuple):
    title: str
    columns: Sequence[Column]
    rows: list[list[str]]
    note: str


def table(title: str, columns: Sequence[Column], items: Sequence[Any], top: int) -> Table:
    """Leaves out the columns that are empty, such as the rank in a job that has none."""
    cells = [[_text(column.cell(item)) for column in columns] for item in items[:top]]
    kept = [index for index in range(len(columns)) if any(row[index] for row in cells)]
    return Table(
        for_screen(title),
        [columns[index] for index in kept],
        [[row[index] for index in kept] for row in cells],
        f"and {len(items) - top:,} more" if len(items) > top else "",
    )


def _text(value: object) -> str:
    text = "" if value is None else str(value)
    return for_screen(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…")


def _column(title: str, key: str = "", show: Callable[[Any], object] | None = None) -> Column:
    """A column with a way to show its values is one of numbers."""

    def cell(row: Any) -> object:
        for part in (key or title).split("."):
            row = (row or {}).get(part)
        return None if row is None else (show or plain)(row)

    return Column(title, cell, show is not None)


def _signed(show: Callable[[float], str]) -> Callable[[float], str]:
    return lambda value: ("+" if value > 0 else "") + show(value)


_number = "{:,}".format
_COUNT = _column("count", show=_number)
_RANK = _column("rank", show=str)
_PROCESS = [_RANK, _column("pid", show=str), _column("device")]
_TIME = Column("time", lambda row: (row["time"] or "")[11:23])
_TOTAL = _column("total", "total_us", duration)
_SPREAD = [_column("p50", "p50_us", duration), _column("p99", "p99_us", duration)]
_TIMED = [_COUNT, _TOTAL, _column("self", "self_us", duration), *_SPREAD]
_OPERATOR = [_column("operator", "name"), _column("inputs")]
_REASON = [_COUNT, _column("at"), _column("reason")]
_PROBLEM = [
    _TIME,
    _column("level"),
    _COUNT,
    Column("who", lambda row: " ".join(f"r{rank}" for rank in row["ranks"]) or row["author"]),
    _column("component"),
    _column("message"),
    Column("details", lambda row: details(row["fields"])),
]


def headlines(summary: Summary) -> list[str]:
    levels = summary["levels"]
    errors = levels.get("ERR", 0) + levels.get("CRITICAL", 0)
    lines = [
        f"{counted(summary['records'], 'record')} in {duration(summary['seconds'] * 1e6)}: "
        f"{counted(errors, 'error')}, {counted(levels.get('WARN', 0), 'warning')}"
    ]
    if summary["beginning_is_gone"]:
        lines.append(
            "The log's beginning is gone, so the figures are of what is left. "
            "IPEX_LOG_SPLIT_SIZE keeps everything."
        )
    return lines


def summary_tables(summary: Summary, top: int, *, brief: bool = False) -> list[Table]:
    """What went wrong comes first. Tables with nothing to tell are left out."""
    event_rows = [
        row
        for event in summary["events"]
        for row in (
            event,
            *(step | {"name": None, "step": step["name"]} for step in event["steps"]),
        )
    ]
    steps = summary["steps"]
    allocated = [*_PROCESS, _column("bytes", show=size)]
    essential = [
        ("What went wrong", _PROBLEM, summary["problems"]),
        ("Operators", [*_OPERATOR, *_TIMED], summary["operators"]),
        ("Peak memory", [*allocated, _TIME, _column("in", "operator")], summary["peaks"]),
    ]
    further = [
        (
            "Never freed",
            [*allocated, _column("blocks", show=_number), _column("allocated in", "operator")],
            summary["never_freed"],
        ),
        (
            "Events",
            [_column("event", "name"), _column("step"), _COUNT, _TOTAL, *_SPREAD],
            event_rows,
        ),
        ("Graph passes", [_column("pass", "name"), *_TIMED], summary["passes"]),
        ("Graph breaks", _REASON, summary["graph_breaks"]),
        ("Recompiles", _REASON, summary["recompiles"]),
        (
            f"Slowest of {counted(steps['count'], 'training step')} "
            f"(p50 {duration(steps['p50_us'] or 0)})",
            [
                _column("iter", show=str),
                _RANK,
                _TIME,
                _column("took", "dur_us", duration),
                _column("peak", show=size),
            ],
            steps["slowest"][: min(top, 5)],
        ),
        (
            "Ranks that the others waited for",
            [
                _RANK,
                _column("last at", "collectives", _number),
                _column("waited", "waited_us", duration),
            ],
            summary["waited_for"],
        ),
    ]
    chosen = essential if brief else essential + further
    return [table(title, columns, rows, top) for title, columns, rows in chosen if rows]


def comparison_tables(comparison: Summary, top: int) -> list[Table]:
    sides = [
        *_OPERATOR,
        _column("calls A", "a.count", _number),
        _column("calls B", "b.count", _number),
        _column("p50 A", "a.p50_us", duration),
        _column("p50 B", "b.p50_us", duration),
        _column("mean", "change", "{:+.1%}".format),
        _column("time added", "added_us", _signed(duration)),
    ]
    peaks = [_RANK, _column("device"), _column("A", "a", size), _column("B", "b", size)]
    operators = comparison["operators"]
    in_both = [row for row in operators if row["a"] and row["b"]]
    chosen = [
        ("Slower in B", sides, [row for row in in_both if row["added_us"] > 0]),
        ("Faster in B", sides, [row for row in in_both if row["added_us"] < 0]),
        ("Only in A", sides, [row for row in operators if not row["b"]]),
        ("Only in B", sides, [row for row in operators if not row["a"]]),
        (
            "Peak memory",
            [*peaks, _column("added", "added_bytes", _signed(size))],
            comparison["peaks"],
        ),
    ]
    return [table(title, columns, rows, top) for title, columns, rows in chosen if rows]

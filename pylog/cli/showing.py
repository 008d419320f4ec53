"""Tables and JSON on the console."""

import json
from collections.abc import Iterable

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from pylog.analysis.tables import Table
from pylog.reader.escapes import for_json

_UNWRAPPED = 10_000
_SHORT = 12  # a column no wider than a time of day is never wrapped
_STYLES = {"WARN": "yellow", "ERR": "bold red", "CRITICAL": "bold red"}


def show_json(value: object) -> None:
    lines = json.dumps(value, indent=2, ensure_ascii=False).split("\n")
    print("\n".join(map(for_json, lines)))


def show(headlines: Iterable[str], tables: Iterable[Table], *, stderr: bool = False) -> None:
    """All text goes in as `Text`, in which Rich looks for no markup."""
    console = Console(stderr=stderr)
    if not console.is_terminal:
        console.width = _UNWRAPPED  # so that grep finds a whole row
    for line in headlines:
        console.print(Text(line))
    for table in tables:
        console.print(Text("\n" + table.title, "bold cyan"))
        console.print(_laid_out(table))
        if table.note:
            console.print(Text(table.note, "dim"))


def _laid_out(table: Table) -> rich.table.Table:
    laid_out = rich.table.Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for index, column in enumerate(table.columns):
        laid_out.add_column(
            Text(column.title),
            justify="right" if column.is_number else "left",
            no_wrap=column.is_number or all(len(row[index]) <= _SHORT for row in table.rows),
            overflow="fold",
        )
    for row in table.rows:
        laid_out.add_row(*(Text(cell, _STYLES.get(cell, "")) for cell in row))
    return laid_out

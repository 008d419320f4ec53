"""`pylog trace` and `pylog report`: files for Perfetto and for a browser."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pylog.cli.options import By, Given, Grouping, Logs, Top, with_filters
from pylog.reader import ReadError

if TYPE_CHECKING:
    from pylog.reader.reading import Reading

Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.", dir_okay=False)]


@with_filters
def trace(logs: Logs = None, output: Output = Path("trace.json"), *, filters: Given) -> None:
    """Write a trace for Perfetto. The filters cut it to size."""
    from pylog.analysis.trace import trace_json

    _write(logs, filters, output, trace_json)


@with_filters
def report(
    logs: Logs = None,
    output: Output = Path("report.html"),
    by: By = Grouping.NAME,
    top: Top = 30,
    *,
    filters: Given,
) -> None:
    """Write the tables of `stats`, a memory curve and a timeline as one offline page."""
    from pylog.analysis.report import report_html

    _write(logs, filters, output, lambda read: [report_html(read, top, by is Grouping.SHAPE)])


def _write(
    logs: list[str] | None, filters: Given, output: Path, make: Callable[["Reading"], Iterable[str]]
) -> None:
    from pylog.cli.session import note, reading_of
    from pylog.reader.discovery import has_records

    if output.is_file() and has_records(os.fspath(output)):
        raise ReadError(f"{output} is a log; --output names the file to write")
    with reading_of(logs, filters) as reading:
        text = make(reading)  # First, so that a log which cannot be read costs no earlier output.
        with output.open("w", encoding="utf-8") as file:
            file.writelines(text)
    note(f"wrote {output}")

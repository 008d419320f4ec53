"""`pylog cat` and `pylog tail`."""

import sys
from typing import Annotated

import typer

from pylog.cli.options import AsJson, Given, Logs, with_filters


@with_filters
def cat(logs: Logs = None, as_json: AsJson = False, *, filters: Given) -> None:
    """Print a log's records, with all its files and ranks merged."""
    from pylog.cli.printing import print_rows
    from pylog.cli.session import reading_of

    with reading_of(logs, filters, progress=not _output_is_seen()) as reading:
        print_rows(reading.rows(), as_json)


@with_filters
def tail(
    logs: Logs = None,
    count: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many records.")] = 10,
    following: Annotated[
        bool, typer.Option("--follow", "-f", "-F", help="Go on as the log grows.")
    ] = False,
    as_json: AsJson = False,
    *,
    filters: Given,
) -> None:
    """Print a log's last records."""
    from pylog.cli.printing import print_rows
    from pylog.cli.session import note, reading_of
    from pylog.reader.follow import follow

    with reading_of(logs, filters, progress=False, may_be_missing=following) as reading:
        for rows in follow(reading, count, note) if following else [reading.last_rows(count)]:
            print_rows(rows, as_json)


def _output_is_seen() -> bool:
    """A bar would be drawn through the records, also where they pass a pager or grep first."""
    return sys.stdout.isatty() or not sys.stdout.seekable()

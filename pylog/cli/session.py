"""What surrounds each command that reads: a progress bar, and notes on what was left out."""

import contextlib
import sys
from collections.abc import Iterator, Sequence

from pylog.cli.options import Given, log_names
from pylog.reader.escapes import for_screen
from pylog.reader.exported import Entry
from pylog.reader.filters import Filters
from pylog.reader.log import BLOCK_SIZE
from pylog.reader.pieces import allow_many_files
from pylog.reader.reading import AnyLog, Reading


def note(text: str) -> None:
    sys.stdout.flush()
    print(f"pylog: {for_screen(text)}", file=sys.stderr)


@contextlib.contextmanager
def reading_of(
    logs: list[str] | None, filters: Given, *, progress: bool = True, may_be_missing: bool = False
) -> Iterator[Reading]:
    allow_many_files()
    reading = Reading(log_names(logs), Filters(**filters), may_be_missing=may_be_missing)
    is_long = sum(log.size for log in reading.logs) > BLOCK_SIZE
    with contextlib.ExitStack() as stack:
        if progress and is_long and sys.stderr.isatty():
            stack.enter_context(_progress_bar(reading))
        yield reading
    note_left_out(reading.logs)


def note_left_out(logs: Sequence[AnyLog | Entry]) -> None:
    for log in logs:
        if log.complaint:
            note(log.complaint)
    skipped = sum(log.skipped for log in logs)
    if skipped == 1:
        note("skipped 1 line that is not a record")
    elif skipped:
        note(f"skipped {skipped:,} lines that are not records")


@contextlib.contextmanager
def _progress_bar(reading: Reading) -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = "reading", BarColumn(), DownloadColumn(), TimeRemainingColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=sum(log.size for log in reading.logs))
        reading.on_progress = lambda done: bar.update(task, completed=done)
        yield

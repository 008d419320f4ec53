"""`pylog ps`."""

import os

from pylog._core import native
from pylog.cli.options import AsJson, Given, Logs, with_filters

_IN_COLUMNS = {"dur_us", "idle_s"}


@with_filters
def ps(logs: Logs = None, as_json: AsJson = False, *, filters: Given) -> None:
    """Tell what each process and thread of a running job is inside right now."""
    from pylog.analysis.tables import Column, table
    from pylog.analysis.wording import details, duration
    from pylog.cli.printing import print_rows
    from pylog.cli.session import reading_of
    from pylog.cli.showing import show
    from pylog.reader.blocks import Block
    from pylog.reader.records import record_of

    with reading_of(logs, filters, progress=False) as reading:
        paths = [os.fsencode(log.path) for log in reading.logs]
        rows = [
            row
            for log, path in zip(reading.logs, paths, strict=True)
            if (lines := native.running_lines(path))
            for row in reading.rows_in(log, [Block([lines])])
        ]
    if as_json:
        print_rows(rows, as_json)
        return
    running = sorted(
        map(record_of, rows),
        key=lambda each: (each.rank or 0, each.pid, each.tid, -each.fields["dur_us"]),
    )
    columns = [
        Column("rank", lambda each: each.rank, True),
        Column("pid", lambda each: each.pid, True),
        Column("tid", lambda each: each.tid, True),
        Column("component", lambda each: "/".join(filter(None, (each.component, each.sub)))),
        Column("inside", lambda each: each.message.removeprefix("running: ")),
        Column("for", lambda each: duration(each.fields["dur_us"]), True),
        Column("no progress for", lambda each: duration(each.fields["idle_s"] * 1e6), True),
        Column(
            "details",
            lambda each: details({k: v for k, v in each.fields.items() if k not in _IN_COLUMNS}),
        ),
    ]
    if running:
        show([], [table("Running", columns, running, len(running))])
    elif any(map(native.has_journal, paths)):
        print("No process is inside an operator or an event.")
    else:
        print("No process on this host is writing this log.")

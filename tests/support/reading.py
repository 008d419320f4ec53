"""Runs the `pylog` command, and makes logs for it to read."""

import functools
import json
import sys
from datetime import UTC, datetime, timedelta

from support import processes, records, terminal

PYLOG = [sys.executable, "-m", "pylog"]
START = datetime(2027, 1, 2, 7, 0, tzinfo=UTC)


def pylog(folder, *words, status=0, **options):
    return processes.run([*PYLOG, *words], folder, status, **options)


def cat(folder, *words):
    """The messages that `pylog cat` prints."""
    return records.messages(records.parse(pylog(folder, "cat", *words).stdout))


def stats(folder, *words):
    return json.loads(pylog(folder, "stats", "--json", *words).stdout)


def on_terminal(folder, *words, env=None):
    """What the command writes to a terminal, from stdout and stderr."""
    env = {"TERM": "xterm", "COLUMNS": 120} | (env or {})
    start = functools.partial(processes.start, [*PYLOG, *words], folder, env)
    return terminal.output_of(start).replace("\r\n", "\n")


def line(micros, message, origin="APP", level="INFO", author="7:7", **fields):
    """A line of the text format, `micros` after START."""
    time = (START + timedelta(microseconds=micros)).isoformat(timespec="microseconds")
    columns = [time, level, origin, author, message]
    return "\t".join(columns + [json.dumps(fields, separators=(",", ":"))] * bool(fields)) + "\n"


def operator(end, name, dur_us, depth=0, **others):
    return line(end, name, "OPS/aten", dur_us=dur_us, depth=depth, **others)

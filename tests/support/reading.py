"""Runs the `pylog` command, and makes logs for it to read."""

import json
import os
import pty
import subprocess
import sys
from datetime import UTC, datetime, timedelta

from support import processes, records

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
    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    env = {"TERM": "xterm", "COLUMNS": 120} | (env or {})
    with processes.start([*PYLOG, *words], folder, env, streams), open(ours, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        try:
            while chunk := screen.read(65536):
                shown += chunk
        except OSError:  # how a terminal says that the other side has gone
            pass
    return shown.decode().replace("\r\n", "\n")


def line(micros, message, origin="APP", level="INFO", author="7:7", **fields):
    """A line of the text format, `micros` after START."""
    time = (START + timedelta(microseconds=micros)).isoformat(timespec="microseconds")
    columns = [time, level, origin, author, message]
    return "\t".join(columns + [json.dumps(fields, separators=(",", ":"))] * bool(fields)) + "\n"


def operator(end, name, dur_us, depth=0, **others):
    return line(end, name, "OPS/aten", dur_us=dur_us, depth=depth, **others)

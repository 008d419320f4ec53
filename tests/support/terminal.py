"""Runs a program on a terminal."""

import contextlib
import os
import termios

from support import processes

ROWS, COLUMNS = 24, 100


def output_of(start):
    """What a process writes there, on stdout and stderr. `start(popen=...)` starts it."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
    process = start(popen={"stdout": theirs, "stderr": theirs})
    os.close(theirs)
    shown = b""
    # An error is how a terminal says that the other side has gone.
    with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
        while chunk := screen.read(65536):
            shown += chunk
    processes.finish(process)
    return shown.decode()

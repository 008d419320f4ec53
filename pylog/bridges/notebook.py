"""Keeps console records in the Jupyter cell that logged them.

The kernel turns stderr into a pipe, and a thread gives what it reads there to the cell that is
running by then. So a cell must not end before that thread has caught up.
"""

import fcntl
import sys
import termios
import time
from pathlib import Path

from IPython.core.getipython import get_ipython

from pylog._levels import LogLevel
from pylog._settings import get_log_level, get_log_output_file_path

_POLL_SECONDS = 0.001
_MOST_POLLS = 500  # a thread that logs without a pause must not hold the cell for ever
_NOTHING = bytes(4)  # FIONREAD's count of unread bytes, as a C int


def _is_caught_up(reader_id: int) -> bool:
    if fcntl.ioctl(2, termios.FIONREAD, _NOTHING) != _NOTHING:
        return False
    time.sleep(_POLL_SECONDS)  # if it then sleeps, that is not for want of the GIL
    return "State:\tS" in Path(f"/proc/self/task/{reader_id}/status").read_text()


def _wait_for_the_reader() -> None:
    reader = getattr(sys.stderr, "watch_fd_thread", None)
    if reader is None or get_log_level() == LogLevel.DISABLED or get_log_output_file_path():
        return
    for _ in range(_MOST_POLLS):
        try:
            if _is_caught_up(reader.native_id):
                return
        except OSError:  # the program has pointed stderr elsewhere
            return
        time.sleep(_POLL_SECONDS)


def attach() -> None:
    if shell := get_ipython():
        shell.events.register("post_execute", _wait_for_the_reader)

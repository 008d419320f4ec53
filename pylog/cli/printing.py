"""Records on stdout: laid out for a terminal, or as lines of a log."""

import itertools
import os
import re
import sys
from collections.abc import Iterable

from pylog.reader.escapes import for_column, for_screen
from pylog.reader.lines import json_line, text_line
from pylog.reader.reading import Row

# Plain codes: Rich lays out a few thousand lines a second, and a log has millions.
_COLOURS = {"TRACE": "37", "DEBUG": "36", "INFO": "32", "WARN": "1;33", "ERR": "1;31"}
_COLOURS |= {"CRITICAL": "1;41"}
_DIM = "2"
_JSON_ESCAPE = re.compile(r"\\.")
_LINES_A_WRITE = 1024


def print_rows(rows: Iterable[Row], as_json: bool) -> None:
    to_line = json_line if as_json else _screen_line if sys.stdout.isatty() else text_line
    lines = map(to_line, rows)
    while text := "".join(itertools.islice(lines, _LINES_A_WRITE)):
        sys.stdout.write(text)
    sys.stdout.flush()


def _painted(text: str, colour: str) -> str:
    return text if os.environ.get("NO_COLOR") else f"\033[{colour}m{text}\033[0m"


def _indented(text: str) -> str:
    return for_screen(text).replace("\n", "\n    ")


def _screen_line(row: Row) -> str:
    _, time, level, origin, author, message, fields = row
    line = (
        f"{_painted(time[11:26], _DIM)} {_painted(f'{level:8}', _COLOURS[level])} "
        f"{for_column(origin):18} {_painted(author, _DIM)} {_indented(message)}"
    )
    if not fields:
        return line + "\n"
    # So that a traceback in a field reads as one.
    broken = _JSON_ESCAPE.sub(lambda escape: "\n" if escape[0] == "\\n" else escape[0], fields)
    return f"{line}  {_painted(_indented(broken), _DIM)}\n"

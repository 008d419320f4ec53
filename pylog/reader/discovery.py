"""From the names that a user gives to logs, each known by the path of its live file."""

import contextlib
import glob
import os
import re
from collections.abc import Iterable

from pylog._core import native
from pylog.reader import ReadError
from pylog.reader.pieces import Piece, PieceName

_PLACEHOLDERS = {"{rank}": "[0-9]*", "{pid}": "[0-9]*", "{host}": "*"}
_RECORD_START = re.compile(rb'\.\d{6}[+-]\d\d:\d\d(\t[A-Z]+\t|", ?"level")')


def find_logs(names: Iterable[str]) -> list[str]:
    """Each log once, however many of its files the names cover."""
    paths = [path for name in names for path in _logs_named(os.path.expanduser(name))]
    logs = {os.path.realpath(path): path for path in paths}
    return [
        path for real, path in logs.items() if (log := _log_of(real)) == real or log not in logs
    ]


def _logs_named(name: str) -> list[str]:
    if name == "-":
        return ["/dev/stdin"]
    if os.path.isdir(name):
        files = _files(glob.escape(os.path.join(name, "")) + "*")
        return [log for log, file in _by_log(files).items() if _looks_like_log(file)]
    if any(placeholder in name for placeholder in _PLACEHOLDERS):
        pattern = glob.escape(name)
        for placeholder, wildcard in _PLACEHOLDERS.items():
            pattern = pattern.replace(placeholder, wildcard)
        return list(_by_log(_files(pattern) + _files(pattern + ".gz")))
    path = name.removesuffix(".gz")
    if os.path.islink(path) and os.path.isfile(path):  # the pieces lie beside the link's target
        path = os.path.realpath(path)
    if _is_live(path) and not _has_rank_zero(path):
        return [path]
    stem, extension = os.path.splitext(path)
    related = re.compile(
        rf"{re.escape(stem)}([._-]?(r|rank)?[._-]?[0-9]+)?{re.escape(extension)}(\.gz)?"
    )
    return list(_by_log(filter(related.fullmatch, _files(glob.escape(stem) + "*"))))


def _files(pattern: str) -> list[str]:
    return sorted(filter(os.path.isfile, glob.glob(pattern)))


def _by_log(files: Iterable[str]) -> dict[str, str]:
    return {_log_of(file): file for file in files}


def _log_of(file: str) -> str:
    """`ipex.1.log` is a piece if there is an `ipex.log`; otherwise the 1 is a rank or a pid."""
    folder, name = os.path.split(file)
    if piece := PieceName.of(name):
        live = os.path.join(folder, piece.live_name)
        padded = piece.is_split and piece.number.startswith("0")
        if padded or (_is_live(live) and not _has_rank_zero(live)):
            return live
    return file.removesuffix(".gz")


def _is_live(path: str) -> bool:
    # For a moment in each rotation there is only the journal.
    return (
        os.path.exists(path)
        or os.path.exists(path + ".gz")
        or native.has_journal(os.fsencode(path))
    )


def _has_rank_zero(path: str) -> bool:
    stem, extension = os.path.splitext(path)
    return any(os.path.exists(f"{stem}.0{extension}{suffix}") for suffix in ("", ".gz"))


def _looks_like_log(file: str) -> bool:
    if Piece(file).is_at("/dev/stdout"):  # or `pylog tail -f > copy.log` would feed itself
        return False
    return file.removesuffix(".gz").endswith(".log") or has_records(file)


def has_records(file: str) -> bool:
    return bool(first_record(Piece(file)))


def first_record(piece: Piece) -> bytes:
    """The first line that looks like one, if the file's beginning has any."""
    with contextlib.suppress(OSError, ReadError):
        lines = next(piece.chunks(1 << 16), b"").split(b"\n")
        return next(filter(_RECORD_START.search, lines), b"")
    return b""

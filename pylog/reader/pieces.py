"""The files of one log, oldest first, while the writer renames them."""

import contextlib
import gzip
import itertools
import os
import re
import resource
import stat
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from pylog.reader import ReadError

LONGEST_LINE = 17 << 20  # the longest record, and room for a launcher's prefix
_SKIPPED_LINE = b"\n"
_SPLIT_DIGITS = 5  # a rotated file's number has at most four
_NUMBERED = re.compile(r"(?P<stem>.+)\.(?P<number>[0-9]+)(?P<extension>\.[^.]+)?", re.DOTALL)


class PieceName(NamedTuple):
    """`ipex.2.log`, `ipex.00002.log.gz` or logrotate's `ipex.log.2`, taken apart."""

    live_name: str
    number: str

    @classmethod
    def of(cls, name: str) -> "PieceName | None":
        match = _NUMBERED.fullmatch(name.removesuffix(".gz"))
        return cls(match["stem"] + (match["extension"] or ""), match["number"]) if match else None

    @property
    def is_split(self) -> bool:
        return len(self.number) >= _SPLIT_DIGITS

    @property
    def age_order(self) -> int:
        return int(self.number) if self.is_split else -int(self.number)


class Piece:
    """One file. It is opened when first used, and from then on a rename does not lose it."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._descriptor: int | None = None

    def __del__(self) -> None:
        self.close()

    def open(self) -> int:
        if self._descriptor is None:
            self._descriptor = os.open(self.path, os.O_RDONLY)
        return self._descriptor

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def status(self) -> os.stat_result:
        return os.stat(self.path if self._descriptor is None else self._descriptor)

    def is_at(self, path: str) -> bool:
        try:
            return os.path.samestat(self.status(), os.stat(path))
        except FileNotFoundError:
            return False

    @property
    def is_seekable(self) -> bool:
        return not self.path.endswith(".gz") and stat.S_ISREG(self.status().st_mode)

    def line_start(self, offset: int, earliest: int = 0) -> int:
        """Where the line that holds `offset` begins."""
        while offset > earliest:
            start = max(offset - 4096, earliest)
            if (found := os.pread(self.open(), offset - start, start).rfind(b"\n")) >= 0:
                return start + found + 1
            offset = start
        return earliest

    def line_end(self, offset: int) -> int:
        """Where the line that holds `offset` ends."""
        for chunk in self.chunks(1 << 16, offset):
            if (found := chunk.find(b"\n")) >= 0:
                return offset + found + 1
            offset += len(chunk)
        return offset

    def lines_before(self, offset: int, size: int) -> bytes:
        """The last `size` bytes that `lines` gives up to there. The file is left as it was."""
        was_closed = self._descriptor is None
        text = b"".join(itertools.islice(self.lines(size, offset - size, offset), 2))[:size]
        if was_closed:
            self.close()
        return text

    def lines(self, size: int, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        """Whole lines, about `size` bytes at a time. A torn or endless line becomes a blank one."""
        rest = b""
        for chunk in self.chunks(size, start, stop):
            end = chunk.rfind(b"\n") + 1
            if end > 0:
                yield rest + chunk[:end]
                rest = chunk[end:]
            else:
                rest = rest + chunk if len(rest) < LONGEST_LINE else b""
        if rest:
            # Editors drop the last line end. Only closed fields show that no more is missing.
            yield rest + b"\n" if rest.endswith((b"}", b"\r")) else _SKIPPED_LINE

    def chunks(self, size: int, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        if self.is_seekable:
            stop = self.status().st_size if stop is None else stop
            while start < stop:
                end = min(start + size, stop)
                if (line_end := self.line_start(end, start)) > start:  # saves copying the chunk
                    end = line_end
                yield os.pread(self.open(), end - start, start)
                start = end
            return
        with open(self.open(), "rb", closefd=False) as file:
            source = gzip.GzipFile(fileobj=file) if self.path.endswith(".gz") else file
            try:
                if file.seekable():  # it may have been read before
                    file.seek(0)
                    source.seek(start)
                while chunk := source.read(size):
                    yield chunk
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise ReadError(f"{self.path} is not a whole gzip file: {error}") from None

    def stream_position(self) -> int:
        """How many bytes of a compressed file have been read."""
        with contextlib.suppress(OSError):  # a pipe has no position
            return os.lseek(self.open(), 0, os.SEEK_CUR)
        return 0


def allow_many_files() -> None:
    """Each rank may have ten rotated files, which are all held open."""
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def pieces_of(path: str) -> list[Piece]:
    """The log's files at one moment. Those that rotation may rename or delete are open."""
    while (pieces := _try_to_list(path)) is None:
        pass
    return pieces


def _try_to_list(path: str) -> list[Piece] | None:
    """None if the files turned over meanwhile."""
    live = _open_live(path)
    numbered = _numbered(path)
    pieces = [piece for _, piece in numbered]
    rotated = [piece for name, piece in numbered if not name.is_split]
    try:
        for piece in rotated:
            piece.open()
    except FileNotFoundError:
        return None
    if rotated and not (
        [name for name, _ in _numbered(path)] == [name for name, _ in numbered]
        and all(piece.is_at(piece.path) for piece in rotated)
    ):
        return None
    if live is None:
        return None if os.path.exists(path) else pieces
    if live.is_at(live.path):
        return [*pieces, live]
    # Splitting may be faster than listing, so stop at the file that was live.
    for index in reversed(range(len(rotated), len(pieces))):
        if live.is_at(pieces[index].path):
            return [*pieces[:index], live]
    return None


def _open_live(path: str) -> Piece | None:
    for live in Piece(path), Piece(path + ".gz"):
        with contextlib.suppress(FileNotFoundError):
            live.open()
            return live
    return None


def _numbered(path: str) -> list[tuple[PieceName, Piece]]:
    folder, live_name = os.path.split(path)
    stem = os.path.splitext(live_name)[0]
    found = {}
    with contextlib.suppress(FileNotFoundError):
        # Sorted, so that a file which is being compressed wins over its unfinished copy.
        for name in sorted(os.listdir(folder or "."), reverse=True):
            piece_name = PieceName.of(name) if name.startswith(stem) else None
            if piece_name and piece_name.live_name == live_name:
                found[piece_name] = Piece(os.path.join(folder, name))
    if PieceName(live_name, "0") in found:  # no piece has that number: these are ranks
        return []
    return sorted(found.items(), key=lambda item: item[0].age_order)

"""One log as it is at one moment, read in blocks from its start or from its end."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator

from pylog._core import native
from pylog.reader.blocks import Block
from pylog.reader.database import THREADS
from pylog.reader.parser import Parsed
from pylog.reader.pieces import Piece, PieceName, pieces_of

# Each thread parses one. Larger blocks take more memory, and smaller ones more queries.
BLOCK_SIZE = (62 << 20) // max(THREADS, 2)
_PART_SIZE = 512 << 10  # stays in the processor's cache while it is looked at and copied
_FIRST_WINDOW = 16 << 10  # enough for what `tail` usually prints
_OLDEST_ROTATED = 9  # with the default rotate count
_IPEX_LINE = re.compile(rb"\[\w{3} \w{3} [^]]+\] \[\w+\] \[thread \d+\] ")


class Log:
    def __init__(self, path: str) -> None:
        self.path = path
        self.pieces = pieces_of(path)
        self.sizes = [piece.status().st_size for piece in self.pieces]
        self.size = sum(self.sizes)
        self.unwritten = self.look_in_journals()
        self.bytes_read = 0
        self.records = 0
        self.skipped = 0
        self._follows_lost_file = False
        self._sample = b""

    def look_in_journals(self) -> bytes:
        return native.unwritten_lines(os.fsencode(self.path))

    def blocks(self, size: int) -> Iterator[Block]:
        return _in_blocks(self._all_lines(min(size, _PART_SIZE)), size, begins_log=True)

    def stretches_from_the_end(self) -> Iterator[Iterator[Block]]:
        """Ever longer and earlier parts of the log. Each is read forwards."""
        if self.unwritten:
            yield _in_blocks([self.unwritten], BLOCK_SIZE, begins_log=self.size == 0)
        window = _FIRST_WINDOW
        for piece, stop in zip(reversed(self.pieces), reversed(self.sizes), strict=True):
            start = None
            while start != 0:
                start = piece.line_start(max(stop - window, 0)) if piece.is_seekable else 0
                begins_log = start == 0 and piece is self.pieces[0]
                yield _in_blocks(piece.lines(_PART_SIZE, start, stop), BLOCK_SIZE, begins_log)
                stop, window = start, min(window * 4, BLOCK_SIZE)
            if piece is not self.pieces[-1]:
                piece.close()

    def count(self, parsed: Parsed) -> None:
        self.records += parsed.records
        self.skipped += parsed.skipped
        self._sample = self._sample or parsed.sample
        self._follows_lost_file |= parsed.follows_lost_file

    @property
    def beginning_is_gone(self) -> bool:
        """Known once it has been read. Without start-up records, only the names can tell."""
        oldest = PieceName.of(os.path.basename(self.pieces[0].path)) if self.pieces else None
        if self._follows_lost_file or not oldest or oldest.live_name != os.path.basename(self.path):
            return self._follows_lost_file
        if oldest.is_split:
            return int(oldest.number) > 1
        return int(oldest.number) >= _OLDEST_ROTATED and b"settings" not in self._sample

    @property
    def complaint(self) -> str | None:
        """Why it has lines but no records, if that is so."""
        if self.records or not self._sample.strip():
            return None
        if self._sample.startswith(b"PAR1"):
            return f"{self.path} is Parquet; pylog reads the whole folder that it has exported"
        if _IPEX_LINE.search(self._sample):
            what = "is in the ipex format, which leaves out the component and the process"
        else:
            what = "has no records: it is no log, or it has a custom format"
        return f"{self.path} {what}; pylog reads IPEX_LOG_FORMAT=text and json"

    def _all_lines(self, size: int) -> Iterator[bytes]:
        for piece, stop in zip(self.pieces, self.sizes, strict=True):
            before = self.bytes_read
            for lines in piece.lines(size, 0, stop):
                self.bytes_read = self._position(piece, before, len(lines))
                yield lines
            self.bytes_read = before + stop
            piece.close()
        yield self.unwritten

    def _position(self, piece: Piece, piece_start: int, advance: int) -> int:
        if piece.is_seekable:
            return self.bytes_read + advance
        return piece_start + piece.stream_position()


def _in_blocks(parts: Iterable[bytes], size: int, begins_log: bool) -> Iterator[Block]:
    """Across files, since a block costs some milliseconds however small it is."""
    rest = filter(None, parts)
    for first in rest:
        yield Block(first_parts(itertools.chain([first], rest), size), begins_log)
        begins_log = False


def first_parts(parts: Iterator[bytes], size: int) -> Iterator[bytes]:
    """Takes parts until they come to `size`."""
    for part in parts:
        yield part
        if (size := size - len(part)) <= 0:
            return

"""Follows one log as it grows and turns over, giving each line once."""

import collections
import hashlib
import itertools
import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pylog._core import native
from pylog.reader.blocks import Block
from pylog.reader.log import Log, first_parts
from pylog.reader.pieces import Piece, pieces_of

_BATCH_SIZE = 4 << 20
_TAIL_SIZE = 4096  # of the text by which a position is known
# A report is made anew at each look into a journal, with other times. So it is known by what lies
# between its stamp (41 bytes cover that in both formats) and the fields that the report adds.
_REPORT = re.compile(rb'.{41}(.*?)"(stalled_s|unfinished)":')
_STALL = "stall "  # begins the identity of such a report

Notify = Callable[[str], None]


class Position(NamedTuple):
    """A place in a log. Files are renamed and compressed, so it is known by the text before it."""

    offset: int
    tail_size: int
    tail_digest: str
    inode: int  # only a hint, since inodes are used again
    records: int
    from_journals: list[str]


class Follower:
    def __init__(
        self, log: Log, notify: Notify, from_start: bool, batch_size: int = _BATCH_SIZE
    ) -> None:
        self.log = log
        self._notify = notify
        self._batch_size = batch_size
        self._begins_log = from_start
        self._pieces = collections.deque(log.pieces if from_start else log.pieces[-1:])
        self._has_complained = False
        self._offset = 0
        self._stream: Iterator[bytes] | None = None  # of a file that is compressed
        self._given = (0, b"", 0)  # the offset, tail and inode of the last lines
        self._from_journals = collections.Counter[str]()  # lines given, and not in a file yet
        if from_start:
            log.pieces = []  # or they would stay open
            return
        self._from_journals.update(map(_identity, log.unwritten.splitlines(keepends=True)))
        if self._pieces and self._pieces[0].is_seekable:
            # A line that is half written belongs to what follows.
            self._offset = log.sizes[-1] = self._pieces[0].line_start(log.sizes[-1])
        else:
            self._pieces.clear()

    @property
    def position(self) -> Position:
        """Just after the blocks that were given."""
        offset, tail, inode = self._given
        journals = sorted(self._from_journals.elements())
        return Position(offset, len(tail), _digest(tail), inode, self.log.records, journals)

    def resume(self, position: Position) -> None:
        """Moves on from the start to where an earlier follower was."""
        self.log.records = position.records
        self._from_journals = collections.Counter(position.from_journals)
        if not position.offset:
            return
        # Several files may begin alike, and then the oldest loses nothing.
        for piece in sorted(self._pieces, key=lambda it: it.status().st_ino != position.inode):
            tail = piece.lines_before(position.offset, position.tail_size)
            if _digest(tail) == position.tail_digest:
                while self._pieces[0] is not piece:
                    self.log.bytes_read += self._pieces.popleft().status().st_size
                self._offset, self._begins_log = position.offset, False
                self._given = (position.offset, tail, piece.status().st_ino)
                return
        self._notify(
            f"the file of {self.log.path} in which the last export ended is gone: "
            "records may be missing before the oldest one left"
        )

    def next_blocks(self, with_journals: bool, to_the_end: bool = False) -> list[Block]:
        """`to_the_end`: a last line may lack its line end, if no process is writing."""
        is_finished = to_the_end and not native.has_journal(os.fsencode(self.log.path))
        lines = b""
        while not lines:
            if not (new := list(first_parts(self._new_lines(is_finished), self._batch_size // 2))):
                break
            self.log.bytes_read += sum(map(len, new))
            lines = _take_out(self._from_journals, b"".join(new))
        if not lines and with_journals:
            unwritten = self.log.look_in_journals()
            self._forget_ended_stalls(unwritten)
            lines = _take_out(self._from_journals.copy(), unwritten)
            lines = b"".join(first_parts(iter(lines.splitlines(keepends=True)), self._batch_size))
            self._from_journals.update(map(_identity, lines.splitlines(keepends=True)))
        if not lines:
            return []
        block = Block([lines], self._begins_log)
        self._begins_log = False
        return [block]

    def tell_complaint(self) -> None:
        if self.log.complaint and not self._has_complained:
            self._notify(self.log.complaint)
            self._has_complained = True

    def hold_new_files(self) -> None:
        """What is open can still be read when rotation has deleted it."""
        if self._pieces and not self._pieces[-1].is_at(self.log.path):
            self._pieces.extend(self._successors(self._pieces[-1]))

    def _forget_ended_stalls(self, unwritten: bytes) -> None:
        """Without a writer they never reach the file, and the same work may stall again."""
        if stalls := {each for each in self._from_journals if each.startswith(_STALL)}:
            for ended in stalls - {*map(_identity, unwritten.splitlines(keepends=True))}:
                del self._from_journals[ended]

    def _new_lines(self, is_finished: bool) -> Iterator[bytes]:
        """The position moves before each yield, so the caller may stop after any."""
        if not self._pieces:  # there was no file, or only what is compressed and already read
            newest_first = reversed(pieces_of(self.log.path))
            self._pieces.extendleft(itertools.takewhile(lambda it: it.is_seekable, newest_first))
        while self._pieces:
            piece = self._pieces[0]
            # In this order: a file that has a successor no longer grows.
            if len(self._pieces) == 1:
                self.hold_new_files()
            before = self._offset
            if lines := self._next_lines(piece, is_finished):
                earlier = self._given[1] if 0 < before == self._given[0] else b""
                tail = (earlier + lines[-_TAIL_SIZE:])[-min(_TAIL_SIZE, self._offset) :]
                self._given = (self._offset, tail, piece.status().st_ino)
                yield lines
            elif len(self._pieces) > 1 or not piece.is_seekable:
                self._pieces.popleft().close()
                self._offset, self._stream = 0, None
            else:
                return

    def _next_lines(self, piece: Piece, is_finished: bool) -> bytes:
        if not piece.is_seekable:
            self._stream = self._stream or piece.lines(self._batch_size, self._offset)
            lines = next(self._stream, b"")
            self._offset += len(lines)
            return lines
        size = piece.status().st_size
        if size + 1 < self._offset:  # which counts a last line end that was missing
            self._notify(f"{self.log.path} was truncated")
            self._offset = 0
        start, stop = self._offset, piece.line_start(size)
        if start < stop:
            limited = piece.line_start(min(stop, start + self._batch_size))
            self._offset = limited if limited > start else piece.line_end(start)
            return b"".join(piece.lines(self._batch_size, start, self._offset))
        if start < size and (is_finished or len(self._pieces) > 1):
            last = b"".join(piece.lines(self._batch_size, start, size))
            if last.strip():  # a torn one may yet be copied whole
                self._offset = size + 1
                return last
            self.log.skipped += len(self._pieces) > 1
        return b""

    def _successors(self, current: Piece) -> list[Piece]:
        current.open()
        pieces = pieces_of(self.log.path)
        status = current.status()
        for index in reversed(range(len(pieces))):
            if os.path.samestat(pieces[index].status(), status):
                return pieces[index + 1 :]
        later = [
            piece
            for piece in pieces
            if piece.is_seekable and piece.status().st_mtime_ns >= status.st_mtime_ns
        ]
        if later and status.st_nlink == 0:
            self._notify(f"files of {self.log.path} were deleted: records may be missing here")
        return later


def _take_out(given: collections.Counter[str], lines: bytes) -> bytes:
    """The next run writes to the file what an orphaned journal has already shown.

    Each line that is left out is taken off `given`, since a later death may look the same.
    """
    if not given:
        return lines
    kept = []
    for line in lines.splitlines(keepends=True):
        if (identity := _identity(line)) not in given:
            kept.append(line)
        elif given[identity] > 1:
            given[identity] -= 1
        else:
            del given[identity]
    return b"".join(kept)


def _identity(line: bytes) -> str:
    report = _REPORT.match(line)
    if not report:
        return _digest(line)
    return (_STALL if report[2] == b"stalled_s" else "") + _digest(report[1])


def _digest(text: bytes) -> str:
    return hashlib.blake2b(text, digest_size=8).hexdigest()

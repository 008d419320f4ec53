"""Follows logs as they grow and turn over, giving each record once."""

import collections
import itertools
import os
import re
import time
from collections.abc import Callable, Iterator

from pylog.reader.blocks import Block
from pylog.reader.discovery import find_logs
from pylog.reader.log import Log, first_parts
from pylog.reader.pieces import Piece, pieces_of
from pylog.reader.reading import Reading, Row, merged

_POLL_SECONDS = 0.004
_SEARCH_SECONDS = 0.25  # for new logs, and for what only a journal holds
_BATCH_SIZE = 4 << 20
# A report is made anew at each look into a journal, with other times.
_REPORT = re.compile(rb'.{41}(.*?)"(?:stalled_s|unfinished)":')

Notify = Callable[[str], None]


def follow(reading: Reading, count: int, notify: Notify) -> Iterator[list[Row]]:
    """The last `count` records, and then for ever the new ones, a batch at a time."""
    followers = {log.path: _Follower(log, notify, from_start=False) for log in reading.logs}
    yield reading.last_rows(count)
    if not followers:
        notify(f"waiting for {' and '.join(reading.names)}")
    searched = time.monotonic()
    while True:
        if searching := not followers or time.monotonic() > searched + _SEARCH_SECONDS:
            for path in find_logs(reading.names):
                if path not in followers:
                    reading.logs.append(Log(path))
                    followers[path] = _Follower(reading.logs[-1], notify, from_start=True)
            searched = time.monotonic()
        news = [(each.log, each.next_blocks(searching)) for each in followers.values()]
        if any(blocks for _, blocks in news):
            yield list(merged(reading.rows_in(log, blocks) for log, blocks in news))
        else:
            time.sleep(_POLL_SECONDS)


class _Follower:
    def __init__(self, log: Log, notify: Notify, from_start: bool) -> None:
        self.log = log
        self._notify = notify
        self._begins_log = from_start
        self._pieces = collections.deque(log.pieces if from_start else log.pieces[-1:])
        self._has_complained = False
        self._offset = 0
        self._from_journals: set[bytes] = set()
        if from_start:
            log.pieces = []  # or they would stay open
            return
        self._from_journals.update(map(_identity, log.unwritten.splitlines(keepends=True)))
        if self._pieces and self._pieces[0].is_seekable:
            # A line that is half written belongs to what follows.
            self._offset = log.sizes[-1] = self._pieces[0].line_start(log.sizes[-1])
        else:
            self._pieces.clear()

    def next_blocks(self, with_journals: bool) -> list[Block]:
        if self.log.complaint and not self._has_complained:
            self._notify(self.log.complaint)
            self._has_complained = True
        lines = self._not_given(b"".join(first_parts(self._new_lines(), _BATCH_SIZE)))
        if not lines and with_journals:
            lines = self._not_given(self.log.look_in_journals())
            self._from_journals.update(map(_identity, lines.splitlines(keepends=True)))
        if not lines:
            return []
        block = Block([lines], self._begins_log)
        self._begins_log = False
        return [block]

    def _not_given(self, lines: bytes) -> bytes:
        """The next run writes to the file what an orphaned journal has already shown."""
        if not self._from_journals:
            return lines
        each = lines.splitlines(keepends=True)
        return b"".join(line for line in each if _identity(line) not in self._from_journals)

    def _new_lines(self) -> Iterator[bytes]:
        """The position moves before each yield, so the caller may stop after any."""
        if not self._pieces:  # there was no file, or only what is compressed and already read
            newest_first = reversed(pieces_of(self.log.path))
            self._pieces.extendleft(itertools.takewhile(lambda it: it.is_seekable, newest_first))
        while self._pieces:
            piece = self._pieces[0]
            # In this order: a file that has a successor no longer grows.
            if len(self._pieces) == 1 and not piece.is_at(self.log.path):
                self._pieces.extend(self._successors(piece))
            size = piece.status().st_size
            if size < self._offset:
                self._notify(f"{self.log.path} was truncated")
                self._offset = 0
            start, stop = self._offset, piece.line_start(size)
            if not piece.is_seekable:
                self._pieces.popleft()
                yield b"".join(piece.lines(_BATCH_SIZE))
            elif start < stop:
                limited = piece.line_start(min(stop, start + _BATCH_SIZE))
                self._offset = limited if limited > start else stop
                yield b"".join(piece.lines(_BATCH_SIZE, start, self._offset))
            elif len(self._pieces) > 1:
                self._pieces.popleft().close()
                self._offset = 0
            else:
                return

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


def _identity(line: bytes) -> bytes:
    report = _REPORT.match(line)
    return report[1] if report else line

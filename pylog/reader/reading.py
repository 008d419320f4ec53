"""Several logs read through one set of filters: what every command starts from."""

import collections
import heapq
import operator
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import duckdb

from pylog.reader import ReadError
from pylog.reader.blocks import Block, Source, Stage
from pylog.reader.database import THREADS, connect, literal
from pylog.reader.discovery import find_logs
from pylog.reader.exported import ExportedLog, exported_logs, is_export
from pylog.reader.filters import Filters
from pylog.reader.log import BLOCK_SIZE, Log
from pylog.reader.parser import Columns, Parsed, Parser

AnyLog = Log | ExportedLog
AnyBlock = Block | Source
# The columns of _ROW. A plain tuple, because a log has millions.
Row = tuple[int, str, str, str, str, str, str | None]
_ROW = "micros, time, level, origin, author, message, fields"
_ROW_COLUMNS = Columns("micros, time, message, fields")
_MERGED_SIZE = 16 << 20  # of all logs' blocks together; as Python's objects they take much more
_SMALLEST_BLOCK = 64 << 10


class Reading:
    """Reads the logs once, as they are now. `on_progress` is told how many bytes are read."""

    def __init__(self, names: Sequence[str], filters: Filters, *, may_be_missing: bool = False):
        exports = dict.fromkeys(
            os.path.realpath(os.path.expanduser(name)) for name in names if is_export(name)
        )
        self.names = [name for name in names if not is_export(name)]
        for name in self.names:
            if not may_be_missing and not find_logs([name]):
                raise ReadError(f"there is no log at {name}")
        self.filters = filters
        self.logs: list[AnyLog] = [log for folder in exports for log in exported_logs(folder)]
        self.logs += map(Log, find_logs(self.names))
        self.database = connect()
        self.on_progress: Callable[[int], None] = lambda done: None
        self._stage = Stage(filters.plain_words())
        self._parser = Parser(self.database, filters)
        if filters.grep is not None:
            self._check_pattern(filters.grep)

    def live_logs(self) -> list[Log]:
        """The logs, for a caller that will follow them."""
        if len(logs := [log for log in self.logs if isinstance(log, Log)]) < len(self.logs):
            raise ReadError("a Parquet export cannot be followed or sent on; name the logs")
        return logs

    def new_logs(self) -> list[Log]:
        """Adds those that the names have come to cover."""
        known = {log.path for log in self.logs}
        new = [Log(path) for path in find_logs(self.names) if path not in known]
        self.logs += new
        return new

    def tables(self, columns: Columns) -> Iterator[str]:
        """Names the parser's table for each block, log after log. Each lasts until the next."""
        for _, table in self.tables_by_log(columns):
            yield table
        self.check_formats()

    def tables_by_log(self, columns: Columns) -> Iterator[tuple[AnyLog, str]]:
        blocks = ((log, block) for log in self.logs for block in log.blocks(BLOCK_SIZE))
        for log, parsed in self._parsed_ahead(blocks, columns):
            log.count(parsed)
            yield log, parsed.table
            self.database.execute(f"DROP TABLE {parsed.table}")
            self._tell_progress()

    def rows(self) -> Iterator[Row]:
        """Each log's records in its own order, and the logs merged by time."""
        if len(self.logs) == 1:
            for table in self.tables(_ROW_COLUMNS):
                yield from self._rows_of_table(table)
            return
        size = max(_MERGED_SIZE // max(len(self.logs), 1), _SMALLEST_BLOCK)
        yield from merged(self.rows_in(log, log.blocks(size)) for log in self.logs)
        self.check_formats()

    def last_rows(self, count: int) -> list[Row]:
        ends = [self._last_rows_of(log, count) for log in self.logs]
        self.check_formats()
        return list(collections.deque(merged(ends), count))

    def rows_in(self, log: AnyLog, blocks: Iterable[AnyBlock]) -> Iterator[Row]:
        for block in blocks:
            yield from self.rows_of(block, log.count)

    def rows_of(
        self, block: AnyBlock, count: Callable[[Parsed], None] = lambda parsed: None
    ) -> Iterator[Row]:
        parsed = self._parser.parse(self._source_of(block), _ROW_COLUMNS)
        count(parsed)
        yield from self._rows_of_table(parsed.table)
        self.database.execute(f"DROP TABLE {parsed.table}")
        self._tell_progress()

    @property
    def skipped(self) -> int:
        """How many of the lines read so far were no records."""
        return sum(log.skipped for log in self.logs)

    def check_formats(self) -> None:
        """Once the logs are read: raises if they have lines, but no record among them."""
        complaints = [log.complaint for log in self.logs if log.complaint]
        if complaints and not any(log.records for log in self.logs):
            raise ReadError("\n".join(complaints))

    def _source_of(self, block: AnyBlock) -> Source:
        return block if isinstance(block, Source) else self._stage.source_of(block)

    def _rows_of_table(self, table: str) -> Iterator[Row]:
        with self.database.cursor() as cursor:  # its own, since other logs are read meanwhile
            cursor.execute(f"SELECT {_ROW} FROM {table}")
            while rows := cursor.fetchmany(4096):
                yield from rows

    def _tell_progress(self) -> None:
        self.on_progress(sum(log.bytes_read for log in self.logs))

    def _last_rows_of(self, log: AnyLog, count: int) -> list[Row]:
        rows: list[Row] = []
        for blocks in log.stretches_from_the_end():
            if len(rows) >= count:
                break
            rows[:0] = collections.deque(self.rows_in(log, blocks), count - len(rows))
        return rows

    def _parsed_ahead(
        self, blocks: Iterable[tuple[AnyLog, AnyBlock]], columns: Columns
    ) -> Iterator[tuple[AnyLog, Parsed]]:
        """Other threads parse the next blocks while the caller works on this one."""
        waiting: collections.deque[tuple[AnyLog, Future[Parsed]]] = collections.deque()
        with ThreadPoolExecutor(THREADS) as pool:
            for log, block in blocks:
                source = self._source_of(block)
                waiting.append((log, pool.submit(self._parser.parse, source, columns)))
                if len(waiting) > THREADS:
                    log, parsing = waiting.popleft()
                    yield log, parsing.result()
            for log, parsing in waiting:
                yield log, parsing.result()

    def _check_pattern(self, pattern: str) -> None:
        try:
            self.database.execute(f"SELECT regexp_matches('', {literal(pattern)})")
        except duckdb.Error as error:
            raise ReadError(f"{pattern!r} is not a regular expression: {error}") from None


def merged(logs: Iterable[Iterable[Row]]) -> Iterator[Row]:
    return iter(heapq.merge(*logs, key=operator.itemgetter(0)))

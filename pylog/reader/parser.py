"""Turns a block of lines, `text` and `json` alike, into a table of the selected records.

The table's rowid is the order in the log. Its columns are `level`, `origin`, `author`, and what
the caller makes of `time` (as written), `micros` (since the epoch), `message`, `fields` (JSON, or
NULL) and the fields in `_KNOWN_FIELDS`.
"""

import functools
import itertools
import json
import os
import re
import sys
import threading
from typing import NamedTuple

from pylog._core import native
from pylog._levels import LogLevel
from pylog.reader.database import Connection
from pylog.reader.filters import Filters

_KNOWN_FIELDS = {
    **dict.fromkeys(["dur_us", "step_us"], "DOUBLE"),
    **dict.fromkeys(["depth", "bytes", "live", "seq"], "BIGINT"),
    **dict.fromkeys(["device", "ptr", "event"], "VARCHAR"),
    "repeated": "BOOLEAN",
}
_RECORD, _REPEAT, _BROKEN = range(3)
_SMALL_BUFFER = 1 << 20
_MOST_REMEMBERED = 32
_END_MARK = b"end\n"  # no record, so never left out: its number tells how many lines were parsed
_JSON_KEYS = ["time", "level", "component", "sub", "rank", "pid", "tid", "message", "fields"]
_LEVELS = {level.name: level for level in LogLevel if level >= 0}
_ORIGIN = re.compile(r"(OPS|SYNGRAPH|MEMORY|RUNTIME|APP)(/.+)?", re.DOTALL)
_AUTHOR = re.compile(r"(?:r([0-9]{1,9}):)?[0-9]{1,18}:[0-9]{1,18}")

# Whatever stands before the time, such as `[rank0]:` or a BOM, is cut off with the first column.
_LINES = f"""
WITH split AS (
    FROM read_csv($path, delim = '\t', quote = '', escape = '', header = false, new_line = '\\n',
                  auto_detect = false, null_padding = true, ignore_errors = true,
                  strict_mode = false, parallel = false,
                  max_line_size = $size, buffer_size = $size,
                  columns = {dict.fromkeys("abcdef", "VARCHAR")})
), with_json AS (
    SELECT *, CASE WHEN b IS NULL THEN try(json_transform(
        substr(a, strpos(a, '{{"')), '{json.dumps(dict.fromkeys(_JSON_KEYS, "VARCHAR"))}')) END AS j
    FROM split
), columns AS (
    SELECT
        row_number() OVER () AS number,
        CASE WHEN b IS NULL THEN j.time WHEN strlen(a) = 32 THEN a ELSE right(a, 32) END AS time,
        coalesce(b, j.level) AS level,
        CASE WHEN b IS NULL THEN concat(j.component, '/' || nullif(j.sub, ''))
             ELSE unescaped(c) END AS origin,
        coalesce(d, concat('r' || j.rank || ':', j.pid, ':', j.tid)) AS author,
        coalesce(unescaped(e), j.message, '') AS message,
        coalesce(f, nullif(j.fields, '{{}}')) AS fields
    FROM with_json
), parsed AS (
    SELECT *, epoch_us(try_cast(time AS TIMESTAMPTZ)) AS micros,
           try(json_transform(fields, '{json.dumps(_KNOWN_FIELDS)}')) AS known
    FROM columns
)
SELECT *, known.*, (micros BETWEEN 0 AND 4e15 AND strlen(time) = 32) IS TRUE
       AND (fields IS NULL OR (known IS NOT NULL AND prefix(fields, '{{'))) AS is_whole
FROM parsed
"""


class Block(NamedTuple):
    lines: bytes
    begins_log: bool = False


class Parsed(NamedTuple):
    table: str
    records: int  # selected or not
    skipped: int
    follows_lost_file: bool
    sample: bytes  # of its first lines


class _MemoryFile:
    def __init__(self) -> None:
        self.descriptor = os.memfd_create("pylog")

    def __del__(self) -> None:
        os.close(self.descriptor)


class _Scratch(threading.local):
    """A file for each thread, since writing over one is faster than filling a new one."""

    def __init__(self) -> None:
        self.file = _MemoryFile()


class Parser:
    """Several threads may parse at once. The caller drops each table."""

    def __init__(self, database: Connection, filters: Filters) -> None:
        self._database = database
        self._condition = filters.condition()
        self._word = filters.plain_word()
        self._threshold = functools.lru_cache(4096)(filters.threshold)
        self._takes_rank = functools.cache(filters.takes_rank)
        self._verdicts: dict[int, bool] = {}  # of the first headings, by their hash
        self._scratch = _Scratch()
        self._numbers = itertools.count()

    def parse(self, block: Block, columns: str) -> Parsed:
        lines = block.lines
        if b"\r" in lines:  # from Windows or a progress bar: a record has none of its own
            lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        total, sample = native.count_lines(lines), lines[:4096]
        if self._word and not block.begins_log:
            lines = native.lines_worth_parsing(lines, self._word)
        table = f"block_{next(self._numbers)}"
        with self._database.cursor() as cursor:
            # The first block is kept whole, to see whether it begins with repeated records.
            left_out = "false" if block.begins_log else self._known_to_be_unwanted()
            self._load(cursor, lines, table, columns, left_out)
            records, follows_lost_file = self._select(cursor, table, block.begins_log)
        skipped = native.count_lines(lines) - records
        return Parsed(table, total - skipped, skipped, follows_lost_file, sample)

    def _known_to_be_unwanted(self) -> str:
        """Lines that need no more parsing, which makes a narrow filter several times faster."""
        verdicts = self._verdicts.copy()
        refused = [heading for heading, taken in verdicts.items() if not taken]
        is_in = "list_contains({}::UBIGINT[], hash(level, origin, author))".format
        return f"""({self._condition}) IS NOT TRUE AND {is_in(list(verdicts))}
                   OR {is_in(refused) if refused else "false"}"""

    def _load(
        self, cursor: Connection, lines: bytes, table: str, columns: str, left_out: str
    ) -> None:
        # DuckDB reads only files, and would take a log's own name for a pattern.
        file = self._scratch.file.descriptor
        os.pwrite(file, lines, 0)
        os.pwrite(file, _END_MARK, len(lines))
        os.ftruncate(file, len(lines) + len(_END_MARK))
        source = _LINES.replace("$path", f"'/proc/self/fd/{file}'")
        cursor.execute(f"""
            CREATE TABLE {table} AS
            SELECT level, origin, author, {columns}, hash(level, origin, author) AS heading,
                   number,
                   CASE WHEN NOT is_whole THEN {_BROKEN}
                        WHEN repeated AND prefix(origin, 'RUNTIME') THEN {_REPEAT}
                        ELSE {_RECORD} END::TINYINT AS sort,
                   ({self._condition}) IS TRUE AS is_wanted
            FROM ({source.replace("$size", str(_buffer_size(lines)))}) WHERE NOT ({left_out})""")

    def _select(self, cursor: Connection, table: str, begins_log: bool) -> tuple[int, bool]:
        """Deletes what is no record, or not wanted.

        A block has few different headings (level, origin and author), so each is judged once.
        """
        groups = cursor.execute(f"""
            SELECT first(level), first(origin), first(author), heading, sort, count(*),
                   min(rowid), max(number)
            FROM {table} GROUP BY heading, sort""").fetchall()
        refused = set()
        parsed = others = 0
        first = {_RECORD: sys.maxsize, _REPEAT: sys.maxsize}
        for level, origin, author, heading, sort, count, place, number in groups:
            taken = None if sort == _BROKEN else self._judge(level, origin, author)
            parsed = max(parsed, number)
            if taken is None:
                others += count
            else:
                if len(self._verdicts) < _MOST_REMEMBERED:
                    self._verdicts[heading] = taken
                first[sort] = min(first[sort], place)
            if sort != _BROKEN and not taken:
                refused.add(heading)
        # Each file repeats the start-up records. They are new only where the first is gone.
        cursor.execute(f"""
            DELETE FROM {table} WHERE sort = {_BROKEN} OR NOT is_wanted
            OR (sort = {_REPEAT} AND rowid >= {first[_RECORD] if begins_log else 0})
            OR heading IN (SELECT unnest({list(refused)}::UBIGINT[]))""")
        return parsed - others, begins_log and first[_REPEAT] < first[_RECORD]

    def _judge(self, level: str | None, origin: str, author: str) -> bool | None:
        """Whether the filters take a record with these columns; None if no record has such."""
        named = _AUTHOR.fullmatch(author)
        if level not in _LEVELS or not named or not _ORIGIN.fullmatch(origin or ""):
            return None
        return _LEVELS[level] >= self._threshold(origin) and self._takes_rank(int(named[1] or 0))


def _buffer_size(lines: bytes) -> int:
    """DuckDB drops a line that is longer than its buffer, but is faster with a small one."""
    stride = _SMALL_BUFFER // 4
    are_short = all(lines.find(b"\n", at, at + stride) >= 0 for at in range(0, len(lines), stride))
    return _SMALL_BUFFER if are_short else len(lines) + stride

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
from typing import NamedTuple

from pylog._levels import LogLevel
from pylog.reader.database import Connection
from pylog.reader.filters import Filters

_KNOWN_FIELDS = {
    **dict.fromkeys(["dur_us", "step_us"], "DOUBLE"),
    **dict.fromkeys(["depth", "bytes", "live", "seq"], "BIGINT"),
    **dict.fromkeys(["device", "ptr", "event"], "VARCHAR"),
    "repeated": "BOOLEAN",
}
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


class Parser:
    """Several threads may parse at once. The caller drops each table."""

    def __init__(self, database: Connection, filters: Filters) -> None:
        self._database = database
        self._condition = filters.condition()
        self._threshold = functools.lru_cache(4096)(filters.threshold)
        self._takes_rank = functools.cache(filters.takes_rank)
        self._numbers = itertools.count()

    def parse(self, block: Block, columns: str) -> Parsed:
        lines = block.lines
        if b"\r" in lines:  # from Windows or a progress bar: a record has none of its own
            lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        table = f"block_{next(self._numbers)}"
        with self._database.cursor() as cursor:
            self._load(cursor, lines, table, columns)
            records, follows_lost_file = self._select(cursor, table, block.begins_log)
        return Parsed(table, records, lines.count(b"\n") - records, follows_lost_file)

    def _load(self, cursor: Connection, lines: bytes, table: str, columns: str) -> None:
        # DuckDB reads only files, and would take a log's own name for a pattern.
        with open(os.memfd_create("pylog"), "wb") as file:
            file.write(lines)
            file.flush()
            source = _LINES.replace("$path", f"'/proc/self/fd/{file.fileno()}'")
            cursor.execute(f"""
                CREATE TABLE {table} AS
                SELECT level, origin, author, {columns}, is_whole,
                       ({self._condition}) IS TRUE AS is_wanted,
                       (repeated AND prefix(origin, 'RUNTIME')) IS TRUE AS is_repeat
                FROM ({source.replace("$size", str(len(lines) + 1024))})""")

    def _select(self, cursor: Connection, table: str, begins_log: bool) -> tuple[int, bool]:
        """Deletes what is no record, or not wanted.

        A block has few different levels, origins and authors, so each is judged once, here.
        """
        groups = cursor.execute(f"""
            SELECT level, origin, author, is_whole, is_wanted, is_repeat,
                   hash(level, origin, author), count(*), min(rowid)
            FROM {table} GROUP BY ALL""").fetchall()
        unwanted = set()
        records = 0
        firsts: dict[bool, float] = {False: float("inf"), True: float("inf")}
        for level, origin, author, is_whole, is_wanted, is_repeat, key, count, first in groups:
            taken = self._judge(level, origin, author) if is_whole else None
            if taken is not None:
                records += count
                firsts[is_repeat] = min(firsts[is_repeat], first)
            if is_whole and not taken:
                unwanted.add(key)
            elif not is_whole or not is_wanted or is_repeat:
                unwanted.add(0)
        # Start-up records are repeated in each file. Only where the originals are gone are they new.
        follows_lost_file = begins_log and firsts[True] < firsts[False]
        if unwanted:
            cursor.execute(f"""
                DELETE FROM {table}
                WHERE NOT is_whole OR NOT is_wanted
                   OR (is_repeat AND rowid >= '{firsts[False] if begins_log else 0}'::DOUBLE)
                   OR hash(level, origin, author) IN (SELECT unnest({list(unwanted)}::UBIGINT[]))""")
        return records, follows_lost_file

    def _judge(self, level: str | None, origin: str, author: str) -> bool | None:
        """Whether the filters take a record with these columns; None if no record has such."""
        named = _AUTHOR.fullmatch(author)
        if level not in _LEVELS or not named or not _ORIGIN.fullmatch(origin or ""):
            return None
        return _LEVELS[level] >= self._threshold(origin) and self._takes_rank(int(named[1] or 0))

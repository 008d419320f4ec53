"""Turns a block into a table of the selected records.

The table's rowid is the order in the log. Its columns are `level`, `origin`, `author`, and what
the caller makes of `time` (as written), `micros` (since the epoch), `message`, `fields` (JSON, or
NULL), the fields that it asks for, and the hashes `origin_key` and `author_key`.
"""

import functools
import itertools
import json
import re
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import duckdb

from pylog._levels import LogLevel
from pylog.reader import ReadError
from pylog.reader.blocks import Source
from pylog.reader.database import Connection
from pylog.reader.filters import Filters

_RECORD, _UNWANTED, _REPEAT, _BROKEN = 0, 1, 2, 4  # bits, since a repeat may be unwanted too
_MOST_REMEMBERED = 32  # headings: each line is compared with them all
_LATEST = 4 * 10**15  # so that a time fits 64 bits in nanoseconds too
_ORIGIN = re.compile(r"(OPS|SYNGRAPH|MEMORY|RUNTIME|APP)(/.+)?", re.DOTALL)
_AUTHOR = re.compile(r"(?:r([0-9]{1,9}):)?[0-9]{1,18}:[0-9]{1,18}")


def field(name: str, sql_type: str = "TEXT") -> str:
    """In `Columns`, a field that is asked of few records: their JSON is parsed again for it."""
    return f"try_cast(CASE WHEN has_fields THEN fields->>'{name}' END AS {sql_type})"


_IS_REPEAT = f"prefix(origin, 'RUNTIME') AND {field('repeated', 'BOOLEAN')}"


class Columns(NamedTuple):
    """What a caller wants of each record."""

    stored: str
    fields: Mapping[str, str] = {}  # the names and types of those that most records have
    shared: str = "NULL"  # what `stored` uses often, since DuckDB works an alias out at each use


class Parsed(NamedTuple):
    table: str
    records: int  # selected or not
    skipped: int
    follows_lost_file: bool
    sample: bytes  # of its first lines


class Parser:
    """Several threads may parse at once. The caller drops each table."""

    def __init__(self, database: Connection, filters: Filters) -> None:
        self._database = database
        self._condition = filters.condition()
        self._threshold = functools.lru_cache(4096)(filters.threshold)
        self._takes_rank = functools.cache(filters.takes_rank)
        self._verdicts: dict[int, bool] = {}  # of the first headings, by their hash
        self._numbers = itertools.count()

    def parse(self, source: Source, columns: Columns) -> Parsed:
        table = f"block_{next(self._numbers)}"
        with self._database.cursor() as cursor:
            try:
                cursor.execute(f"CREATE TABLE {table} AS {self._query(source, columns)}")
            except duckdb.Error as error:  # from a damaged export, or a full disk
                raise ReadError(str(error)) from None
            source.release()
            records, follows_lost_file = self._select(cursor, table, source.begins_log)
        skipped = max(source.lines_to_check - records, 0)
        records += source.lines_left_out
        return Parsed(table, records, skipped, follows_lost_file, source.sample)

    def _query(self, source: Source, columns: Columns) -> str:
        # The first block is kept whole, to see whether it begins with repeated records.
        verdicts = {} if source.begins_log else self._verdicts.copy()
        refused = [heading for heading, taken in verdicts.items() if not taken]
        types = json.dumps(columns.fields)
        known = f"json_transform(fields, '{types}')" if columns.fields else "fields::JSON"
        # What is known to be unwanted is parsed no further, which makes a narrow filter fast.
        return f"""
            WITH hashed AS (
                SELECT *, hash(origin) AS origin_key, hash(author) AS author_key
                FROM ({source.query})
            ), headed AS (
                SELECT *, hash(level_name, origin_key, author_key) AS heading FROM hashed
            ), decoded AS (
                SELECT *, {source.micros} AS micros, try({known}) AS known FROM headed
                WHERE NOT {_is_among(refused)} AND ({self._condition} OR NOT {_is_among(verdicts)})
            ), parsed AS (
                SELECT *, try_cast(level_name AS level) AS level,
                       {"known.*," * bool(columns.fields)}
                       known IS NOT NULL AND prefix(fields, '{{') AS has_fields
                FROM decoded)
            SELECT level, origin, author, {columns.stored}, heading, number,
                   CASE WHEN micros BETWEEN 0 AND {_LATEST} AND (has_fields OR fields IS NULL)
                        THEN if({_IS_REPEAT}, {_REPEAT}, {_RECORD})
                             + if({self._condition}, 0, {_UNWANTED})
                        ELSE {_BROKEN} END::TINYINT AS sort
            FROM (SELECT *, {columns.shared} FROM parsed)"""

    def _select(self, cursor: Connection, table: str, begins_log: bool) -> tuple[int, bool]:
        """Deletes what is no record, or not wanted.

        A block has few different headings (level, origin and author), so each is judged once.
        """
        groups = cursor.execute(f"""
            SELECT heading, sort, count(*), min(rowid), max(number) FROM {table} GROUP BY ALL
        """).fetchall()
        places = {heading: place for heading, sort, _, place, _ in groups if sort != _BROKEN}
        verdicts = self._verdicts_of(cursor, table, places)
        parsed = others = 0
        first_record = first_repeat = sys.maxsize
        for heading, sort, count, place, number in groups:
            parsed = max(parsed, number)
            if sort == _BROKEN or verdicts[heading] is None:
                others += count
            elif sort < _REPEAT:
                first_record = min(first_record, place)
            else:
                first_repeat = min(first_repeat, place)
        unwanted = f"sort <> {_RECORD}"
        if begins_log:  # each file repeats the start-up records: new only where the first is gone
            unwanted += f" AND NOT (sort = {_REPEAT} AND rowid < {first_record})"
        if refused := [heading for heading in places if not verdicts[heading]]:
            unwanted += f" OR heading IN (SELECT unnest({refused}::UBIGINT[]))"
        cursor.execute(f"DELETE FROM {table} WHERE {unwanted}")
        return parsed - others, begins_log and first_repeat < first_record

    def _verdicts_of(
        self, cursor: Connection, table: str, places: dict[int, int]
    ) -> dict[int, bool | None]:
        verdicts: dict[int, bool | None] = {**self._verdicts}
        if new := [place for heading, place in places.items() if heading not in verdicts]:
            for heading, *columns in cursor.execute(f"""
                SELECT heading, level, origin, author FROM {table}
                WHERE rowid IN (SELECT unnest({new}))""").fetchall():
                taken = verdicts[heading] = self._judge(*columns)
                if taken is not None and len(self._verdicts) < _MOST_REMEMBERED:
                    self._verdicts[heading] = taken
        return verdicts

    def _judge(self, level: str | None, origin: str | None, author: str | None) -> bool | None:
        """Whether the filters take a record with these columns; None if no record has such."""
        named = _AUTHOR.fullmatch(author or "")
        if not level or not named or not _ORIGIN.fullmatch(origin or ""):
            return None
        return LogLevel[level] >= self._threshold(origin) and self._takes_rank(int(named[1] or 0))


def _is_among(headings: Iterable[int]) -> str:
    listed = ", ".join(f"{heading}::UBIGINT" for heading in headings)
    return f"list_contains([{listed}], heading)" if listed else "false"

"""Puts a block of lines, `text` and `json` alike, where DuckDB can read it."""

import json
import os
import weakref
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pylog._core import native
from pylog.reader.words import Words

_SMALL_BUFFER = 250_000  # fits in one of the blocks of memory that DuckDB uses again
_SAMPLE_SIZE = 4096
_END_MARK = b"end\n"  # no record, so never left out: its number tells how many lines were parsed
_JSON_KEYS = ["time", "level", "component", "sub", "rank", "pid", "tid", "message", "fields"]

# A time has 32 characters: 2027-01-02T07:02:15.123456+00:00.
_MICROS = "CASE WHEN strlen(time) = 32 THEN epoch_us(try_cast(time AS TIMESTAMPTZ)) END"
_SPLIT = f"""
read_csv($path, delim = '\t', quote = '', escape = '', header = false, new_line = '\\n',
         auto_detect = false, null_padding = true, ignore_errors = true, strict_mode = false,
         parallel = false, max_line_size = $size, buffer_size = $size,
         columns = {dict.fromkeys("abcdef", "VARCHAR")})"""
_PLAIN_LINES = f"""
SELECT row_number() OVER () AS number, a AS time, b AS level_name, c AS origin, d AS author,
       coalesce(e, '') AS message, f AS fields
FROM {_SPLIT}"""
# Whatever stands before the time, such as `[rank0]:` or a BOM, is cut off with the first column.
_ANY_LINES = f"""
SELECT row_number() OVER () AS number,
       CASE WHEN b IS NULL THEN j.time WHEN strlen(a) = 32 THEN a ELSE right(a, 32) END AS time,
       coalesce(b, j.level) AS level_name,
       CASE WHEN b IS NULL THEN concat(j.component, '/' || nullif(j.sub, ''))
            ELSE unescaped(c) END AS origin,
       coalesce(d, concat('r' || j.rank || ':', j.pid, ':', j.tid)) AS author,
       coalesce(unescaped(e), j.message, '') AS message,
       coalesce(f, nullif(j.fields, '{{}}')) AS fields
FROM (SELECT *, CASE WHEN b IS NULL THEN try(json_transform(
          substr(a, strpos(a, '{{"')), '{json.dumps(dict.fromkeys(_JSON_KEYS, "VARCHAR"))}'))
      END AS j FROM {_SPLIT})"""


class Block(NamedTuple):
    parts: Iterable[bytes]  # of whole lines; to be taken before the next block's
    begins_log: bool = False


class Source(NamedTuple):
    """A query for number, time, level_name, origin, author, message and fields."""

    query: str
    micros: str  # an expression, worked out only for the lines that pass the filters
    begins_log: bool
    lines_to_check: int = 0  # what the query is given, unless that is sure to be records
    lines_left_out: int = 0  # records that the filters cannot take
    sample: bytes = b""  # of the first lines
    release: Callable[[], None] = lambda: None  # once the query has run


class Stage:
    """Files in memory, since DuckDB reads only whole files, and takes their names for patterns.

    They are used again and filled from small parts: fresh pages would cost more than the copy.
    """

    def __init__(self, words: Words) -> None:
        self._words = words
        self._unused: list[int] = []

    def source_of(self, block: Block) -> Source:
        file = self._unused.pop() if self._unused else self._new_file()
        size = left_out = staged = longest = 0
        is_plain, sample = True, b""
        for part in block.parts:
            if b"\r" in part:  # from Windows or a progress bar: a record has none of its own
                part = part.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            sample += part[: _SAMPLE_SIZE - len(sample)]
            if self._words.texts and not block.begins_log:
                part, count = native.lines_worth_parsing(part, *self._words)
                left_out += count
            count, longest_here, plain_here = native.survey_lines(part)
            staged += count
            longest = max(longest, longest_here)
            is_plain &= plain_here
            size += os.pwrite(file, part, size)
        os.ftruncate(file, size + os.pwrite(file, _END_MARK, size))
        # DuckDB drops a line that is longer than its buffer, but is faster with a small one.
        buffer = _SMALL_BUFFER if 2 * longest < _SMALL_BUFFER else size + _SMALL_BUFFER
        columns = _PLAIN_LINES if is_plain else _ANY_LINES
        columns = columns.replace("$path", f"'/proc/self/fd/{file}'").replace("$size", str(buffer))
        return Source(
            columns,
            _MICROS,
            block.begins_log,
            staged,
            left_out,
            sample,
            release=lambda: self._unused.append(file),
        )

    def _new_file(self) -> int:
        file = native.memory_file()
        weakref.finalize(self, os.close, file)
        return file

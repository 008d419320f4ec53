"""A private DuckDB database that stays within a fixed amount of memory."""

import os
import tempfile
import weakref
from typing import Any

import duckdb

from pylog._levels import LogLevel
from pylog.reader.escapes import UNESCAPE_MACRO

Connection = duckdb.DuckDBPyConnection

_MOST_THREADS = 4  # each needs memory of its own
THREADS = min(len(os.sched_getaffinity(0)), _MOST_THREADS)

# An author is `[r<rank>:]pid:tid` and an origin `COMPONENT[/sub]`.
_MACROS = f"""
CREATE TYPE level AS ENUM {tuple(level.name for level in LogLevel if level >= 0)};
CREATE MACRO rank_of(author) AS try_cast(split_part(author, ':', -3)[2:] AS INTEGER);
CREATE MACRO pid_of(author) AS split_part(author, ':', -2)::BIGINT;
CREATE MACRO tid_of(author) AS split_part(author, ':', -1)::BIGINT;
CREATE MACRO process_of(author) AS rtrim(rtrim(author, '0123456789'), ':');
CREATE MACRO component_of(origin) AS split_part(origin, '/', 1);
CREATE MACRO sub_of(origin) AS origin[length(component_of(origin)) + 2:];
"""


def connect() -> Connection:
    spill = tempfile.TemporaryDirectory(prefix="pylog-")
    database = duckdb.connect(
        config={
            "memory_limit": "512MB",
            "temp_directory": spill.name,
            "threads": THREADS,
            "block_allocator_memory": "256MB",  # reused from table to table, with no page faults
            "enable_external_file_cache": False,  # a descriptor's name stands for many files
            "autoinstall_known_extensions": False,
        }
    )
    weakref.finalize(database, spill.cleanup)
    return database.execute(f"SET enable_progress_bar = false; {_MACROS} {UNESCAPE_MACRO}")


def literal(text: str) -> str:
    """`text` as an SQL string. Binding a parameter would import pandas, which takes 0.3 s."""
    return "'" + text.replace("'", "''") + "'"


def query(database: Connection, sql: str) -> list[dict[str, Any]]:
    result = database.execute(sql)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

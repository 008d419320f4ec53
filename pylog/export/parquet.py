"""Writes logs as Parquet: a folder for each rank, with a file for each block of a log."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import duckdb

from pylog.reader import ReadError
from pylog.reader.database import Connection
from pylog.reader.exported import BLOCK_POSITIONS, Entry, Folder, write_index
from pylog.reader.reading import AnyLog, Reading
from pylog.reader.table import FROM_PARSED, PARSED

_NO_RANK = "__HIVE_DEFAULT_PARTITION__"  # which query engines read as NULL


@contextlib.contextmanager
def new_export(folder: Path) -> Iterator[list[Entry]]:
    """Takes the entries of the logs that are written meanwhile. A failure leaves nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise ReadError(f"{folder} is not empty; --parquet names a new folder to write")
    entries: list[Entry] = []
    try:
        yield entries
        complaints = [entry.complaint for entry in entries if entry.complaint]
        if complaints and not any(entry.blocks for entry in entries):
            raise ReadError("\n".join(complaints))
        write_index(folder, entries)  # last, so that a killed export is not taken for a whole one
    except BaseException:
        for partition in folder.glob("rank=*"):
            shutil.rmtree(partition)
        raise


def write_logs(reading: Reading, folder: Path, first_number: int = 0) -> list[Entry]:
    """The logs are numbered, since those of several hosts may have one path."""
    numbers = {log: number for number, log in enumerate(reading.logs, first_number)}
    blocks: dict[AnyLog, list[dict[str, int]]] = {log: [] for log in reading.logs}
    for log, table in reading.tables_by_log(PARSED):
        if files := _write_block(reading.database, table, folder, numbers[log], len(blocks[log])):
            blocks[log].append(files)
    return [
        Entry(log.path, written, log.skipped, log.beginning_is_gone, log.complaint)
        for log, written in blocks.items()
    ]


def _write_block(
    database: Connection, table: str, folder: Path, log: int, block: int
) -> dict[str, int]:
    """One rank at a time, since DuckDB's own partitioning loses the order of the rows."""
    target = Folder(folder)
    ranks = database.execute(f"""
        SELECT rank_of(author), list(author) FROM (SELECT DISTINCT author FROM {table})
        GROUP BY ALL ORDER BY ALL""").fetchall()
    sizes = {}
    for rank, authors in ranks:
        name = f"rank={_NO_RANK if rank is None else rank}/{log:05}-{block:06}.parquet"
        (folder / name).parent.mkdir(exist_ok=True)
        try:
            database.execute(f"""
                COPY (SELECT * EXCLUDE (rank) REPLACE (make_timestamptz(epoch_us(time)) AS time)
                      FROM (SELECT {FROM_PARSED}, utc_offset, {log} AS log,
                                   {block * BLOCK_POSITIONS} + rowid AS position
                            FROM {table} WHERE list_contains({authors}, author)))
                TO '{target.alias}{name}' (FORMAT parquet, COMPRESSION zstd)""")
        except duckdb.IOException as error:
            raise ReadError(str(error).replace(target.alias, f"{folder}/")) from None
        sizes[name] = (folder / name).stat().st_size
    return sizes

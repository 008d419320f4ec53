"""A folder that `pylog export --parquet` wrote, read as the logs that it was made of."""

import json
import os
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pylog.reader import ReadError
from pylog.reader.blocks import Source
from pylog.reader.database import literal
from pylog.reader.parser import Parsed

INDEX = "_pylog.json"  # Spark and Arrow pass over a name with an underscore
BLOCK_POSITIONS = 1 << 32  # a record's position is its block's number times this, and its row
_VERSION = 1

_RECORDS = f"""
SELECT 1 + position % {BLOCK_POSITIONS} AS number, exported.time AS moment,
       level AS level_name, message,
       strftime(make_timestamp(epoch_us(moment) - epoch_us(
                    ('1970-01-01T00:00:00' || utc_offset)::TIMESTAMPTZ)), '%Y-%m-%dT%H:%M:%S.%f')
           || utc_offset AS time,
       CASE sub WHEN '' THEN component ELSE component || '/' || sub END AS origin,
       concat('r' || rank || ':', pid, ':', tid) AS author, nullif(fields, '{{}}') AS fields
FROM read_parquet($files, hive_partitioning = true, hive_types = {{'rank': INTEGER}}) AS exported
"""


class Entry(NamedTuple):
    """What the index says of one log."""

    path: str
    blocks: list[dict[str, int]]  # for each, the names and sizes of its ranks' files
    skipped: int
    beginning_is_gone: bool
    complaint: str | None


def write_index(folder: Path, entries: list[Entry]) -> None:
    index = {"version": _VERSION, "logs": [entry._asdict() for entry in entries]}
    (folder / INDEX).write_text(json.dumps(index, indent=1) + "\n")


def is_export(name: str) -> bool:
    return os.path.isfile(os.path.join(os.path.expanduser(name), INDEX))


class Folder:
    """Gives a folder a name of plain ASCII, since DuckDB takes its own for a pattern."""

    def __init__(self, path: Path) -> None:
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        weakref.finalize(self, os.close, descriptor)
        self.alias = f"/proc/self/fd/{descriptor}/"


class ExportedLog:
    """Stands in for a `Log`, and has the same blocks as that had."""

    def __init__(self, folder: Folder, entry: Entry) -> None:
        self.path = entry.path
        self.size = sum(sum(files.values()) for files in entry.blocks)
        self.bytes_read = 0
        self.records = 0
        self.skipped = entry.skipped
        self.beginning_is_gone = entry.beginning_is_gone
        self.complaint = entry.complaint
        self._folder = folder
        self._blocks = entry.blocks

    def blocks(self, size: int) -> Iterator[Source]:
        for number, files in enumerate(self._blocks):
            self.bytes_read += sum(files.values())
            yield self._source(number)

    def stretches_from_the_end(self) -> Iterator[list[Source]]:
        return ([self._source(number)] for number in reversed(range(len(self._blocks))))

    def count(self, parsed: Parsed) -> None:
        self.records += parsed.records

    def _source(self, number: int) -> Source:
        files = [literal(self._folder.alias + name) for name in self._blocks[number]]
        query = _RECORDS.replace("$files", f"[{', '.join(files)}]")
        if len(files) > 1:  # ranks that shared the log
            query += "ORDER BY position"
        return Source(query, "epoch_us(moment)", begins_log=number == 0)


def exported_logs(name: str) -> list[ExportedLog]:
    path = Path(name).expanduser()
    try:
        index = json.loads((path / INDEX).read_bytes())
        if index["version"] != _VERSION:
            raise ReadError(f"it has version {index['version']}, which needs a newer pylog")
        entries = [Entry(**entry) for entry in index["logs"]]
        sizes = [each for entry in entries for files in entry.blocks for each in files.items()]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ReadError(f"{path / INDEX} cannot be read: {error}") from None
    for file, size in sizes:
        if not (path / file).is_file() or (path / file).stat().st_size != size:
            raise ReadError(f"the export is not whole: {path / file} is missing or has changed")
    folder = Folder(path)
    return [ExportedLog(folder, entry) for entry in entries]

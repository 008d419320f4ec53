"""A row as a line of the `text` or the `json` format."""

import functools
import json

from pylog.reader.escapes import for_column, for_json
from pylog.reader.reading import Row

_encode = json.JSONEncoder(ensure_ascii=False).encode


def text_line(row: Row) -> str:
    _, time, level, origin, author, message, fields = row
    line = f"{time}\t{level}\t{for_column(origin)}\t{author}\t{for_column(message)}"
    return f"{line}\t{for_json(fields)}\n" if fields else line + "\n"


def json_line(row: Row) -> str:
    _, time, level, origin, author, message, fields = row
    line = (
        f'{{"time":"{time}","level":"{level}",{_json_source(origin, author)},'
        f'"message":{_encode(message)},"fields":{fields or "{}"}}}'
    )
    return for_json(line) + "\n"


def parts_of(author: str) -> tuple[int | None, int, int]:
    """Rank, pid and tid."""
    *rank, pid, tid = author.split(":")
    return int(rank[0][1:]) if rank else None, int(pid), int(tid)


def process_of(author: str) -> str:
    """Without the tid, like the macro of this name."""
    return author.rpartition(":")[0]


@functools.lru_cache(4096)
def _json_source(origin: str, author: str) -> str:
    component, _, sub = origin.partition("/")
    rank, pid, tid = parts_of(author)
    ranked = "" if rank is None else f'"rank":{rank},'
    return f'"component":"{component}","sub":{_encode(sub)},{ranked}"pid":{pid},"tid":{tid}'

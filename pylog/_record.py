"""A record as Python values, for readers and sinks alike."""

import json
import re
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from pylog._levels import LogLevel

# As the core hands a record to sinks, in the order of Record's fields.
RawRecord = tuple[int, int, str, bytes, int | None, int, int, bytes, str]

# In JSON, how the escape of a stray byte's private character begins; see docs/formats.md.
BYTE_ESCAPE = "\\udbff"

_EPOCH = datetime.fromtimestamp(0, UTC)
_LEVEL_NAMES = {level.value: level.name for level in LogLevel}
_BYTE = re.compile("[\U0010fe80-\U0010feff]")


class Record(NamedTuple):
    """Bytes that were not UTF-8 are lone surrogates, as `os.fsdecode` gives them."""

    time: datetime
    level: str
    component: str
    sub: str
    rank: int | None
    pid: int
    tid: int
    message: str
    fields: dict[str, Any]

    @classmethod
    def from_raw(cls, raw: RawRecord) -> "Record":
        microseconds, level, component, sub, rank, pid, tid, message, fields = raw
        values = json.loads(fields)
        return cls(
            (_EPOCH + timedelta(microseconds=microseconds)).astimezone(),
            _LEVEL_NAMES[level],
            component,
            sub.decode(errors="surrogateescape"),
            rank,
            pid,
            tid,
            message.decode(errors="surrogateescape"),
            restored(values) if BYTE_ESCAPE in fields else values,
        )


def to_bytes(text: str) -> bytes:
    """The bytes that were logged: in JSON, a private character stands for each stray one."""
    return _BYTE.sub(lambda match: chr(0xDC00 + ord(match[0]) % 256), text).encode(
        errors="surrogateescape"
    )


def restored(value: Any) -> Any:
    """With each string as it was logged."""
    if isinstance(value, str):
        return value if value.isascii() else to_bytes(value).decode(errors="surrogateescape")
    if isinstance(value, list):
        return [restored(item) for item in value]
    if isinstance(value, dict):
        return {restored(key): restored(item) for key, item in value.items()}
    return value

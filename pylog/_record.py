"""A record as Python values, for readers and sinks alike."""

import json
import re
from datetime import datetime
from typing import Any, NamedTuple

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
    def from_json(cls, line: str) -> "Record":
        """From a line of the `json` format, as the core writes it."""
        values = restored(json.loads(line)) if "\\udbff" in line else json.loads(line)
        values.update(time=datetime.fromisoformat(values["time"]), rank=values.get("rank"))
        return cls(**values)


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

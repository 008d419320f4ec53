"""Counts, times, sizes and fields as people read them."""

import json
from typing import Any

_UNTOLD_FIELDS = {"unfinished", "depth", "steps", "stack", "event"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def duration(micros: float) -> str:
    for unit, scale in ("h", 3600e6), ("min", 60e6), ("s", 1e6), ("ms", 1e3):
        if abs(micros) >= scale:
            return f"{micros / scale:.2f} {unit}"
    return f"{micros:.2f} µs"


def size(count: float) -> str:
    for unit, scale in ("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10):
        if abs(count) >= scale:
            return f"{count / scale:.2f} {unit}"
    return f"{count} B"


def details(fields: dict[str, Any]) -> str:
    def shown(name: str, value: Any) -> str:
        if name == "dur_us" and isinstance(value, int | float):
            return f"after {duration(value)}"
        if name in ("bytes", "live", "peak") and isinstance(value, int):
            return f"{name}={size(value)}"
        return f"{name}={plain(value)}"

    return " ".join(shown(*item) for item in fields.items() if item[0] not in _UNTOLD_FIELDS)


def plain(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

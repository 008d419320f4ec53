"""How two runs differ."""

from collections.abc import Callable
from typing import Any

from pylog.analysis.summary import Summary

Figures = dict[str, Any]


def compare(before: Summary, after: Summary) -> Summary:
    operators = [
        _operator(a, b)
        for a, b in _paired(
            before["operators"],
            after["operators"],
            lambda row: (row["component"], row["name"], str(row.get("inputs"))),
        )
    ]
    peaks = [
        _peak(a, b)
        for a, b in _paired(
            before["peaks"], after["peaks"], lambda row: (row["rank"], row["device"])
        )
    ]
    return {"operators": sorted(operators, key=lambda row: -abs(row["added_us"])), "peaks": peaks}


def _paired(
    before: list[Figures], after: list[Figures], key: Callable[[Figures], object]
) -> list[tuple[Figures, Figures]]:
    """Of rows with one key, the first, which is the largest."""
    a, b = ({key(row): row for row in reversed(rows)} for rows in (before, after))
    return [(a.get(each, {}), b.get(each, {})) for each in dict.fromkeys(map(key, before + after))]


def _operator(a: Figures, b: Figures) -> Figures:
    """Calls are compared, not totals, so that a longer run is not taken for a slower one."""
    names = {key: (a | b)[key] for key in ("component", "name", "inputs") if key in a | b}
    change = None
    added = b.get("total_us", 0) - a.get("total_us", 0)
    if a and b:
        expected = a["total_us"] / a["count"] * b["count"]
        added = b["total_us"] - expected
        change = added / expected if expected else None
    sides = {
        side: {key: value for key, value in row.items() if key not in names} or None
        for side, row in (("a", a), ("b", b))
    }
    return names | sides | {"change": change, "added_us": round(added, 3)}


def _peak(a: Figures, b: Figures) -> Figures:
    where = {key: (a | b)[key] for key in ("rank", "device")}
    added = b["bytes"] - a["bytes"] if a and b else None
    return where | {"a": a.get("bytes"), "b": b.get("bytes"), "added_bytes": added}

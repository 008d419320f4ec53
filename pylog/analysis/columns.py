"""The columns that analyses want of each record, and how scopes nest.

They are numbers where they can be, because each block is searched and grouped by them many times.
"""

import enum
from typing import Any

from pylog._core import native
from pylog._levels import LogLevel
from pylog.reader.database import Connection
from pylog.reader.parser import Columns, field


class Kind(enum.IntEnum):
    OTHER = enum.auto()
    REPORT = enum.auto()  # of a death or a stall: its dur_us is no timing
    MEMORY = enum.auto()
    EVENT = enum.auto()
    STEP = enum.auto()  # of an event; the same record as EVENT
    OPERATOR = enum.auto()
    PASS = enum.auto()
    ITERATION = enum.auto()


IS_PROBLEM = f"enum_code(level) >= {LogLevel.WARN:d}"
_KIND = f"""CASE
    WHEN {IS_PROBLEM} AND regexp_matches(message, '^(unfinished|stalled|resumed|idle after): ')
        THEN {Kind.REPORT}
    WHEN live IS NOT NULL AND prefix(origin, 'MEMORY') THEN {Kind.MEMORY}
    WHEN depth IS NULL AND CASE WHEN contains(fields, '"event"') THEN {field("event")} END NOTNULL
        THEN {Kind.EVENT}
    WHEN dur_us IS NULL THEN {Kind.OTHER}
    WHEN prefix(origin, 'OPS') THEN {Kind.OPERATOR}
    WHEN prefix(origin, 'SYNGRAPH') THEN {Kind.PASS}
    WHEN origin = 'RUNTIME/step' THEN {Kind.ITERATION}
    ELSE {Kind.OTHER} END::TINYINT"""
# Trouble, training steps and collectives, of which ATen's operators are none.
_IS_NOTABLE = f"""CASE
    WHEN {IS_PROBLEM} THEN true WHEN dur_us IS NULL OR prefix(message, 'aten::') THEN false
    ELSE origin = 'RUNTIME/step' OR contains(fields, '"seq"') END"""
_FIELDS = {
    **dict.fromkeys(["dur_us", "log_us"], "DOUBLE"),
    **dict.fromkeys(["depth", "bytes", "live"], "BIGINT"),
    **dict.fromkeys(["device", "ptr"], "VARCHAR"),
}


def _nanoseconds(micros: str) -> str:
    """NULL for what is no duration, or would overflow."""
    return f"CASE WHEN {micros} BETWEEN 0 AND 1e15 THEN ({micros} * 1000)::BIGINT END"


def columns_with(*more: str) -> Columns:
    # The shift makes the hash fit a signed number, with room for the 1 that Scopes adds.
    common = f"""kind, ns, micros, message, depth, live, device,
        (author_key >> 2)::BIGINT AS thread, {_nanoseconds("log_us")} AS log_ns"""
    shared = f"{_KIND} AS kind, {_nanoseconds('dur_us')} AS ns, {_IS_NOTABLE} AS is_notable"
    return Columns(", ".join([common, *more]), _FIELDS, shared)


# These two need the column `fields` of events.
NAME = f"CASE kind WHEN {Kind.EVENT} THEN fields->>'event' ELSE message END"
STEP_NS = _nanoseconds("try_cast(fields->>'step_us' AS DOUBLE)")
IS_TIMED = f"ns IS NOT NULL AND kind <> {Kind.REPORT}"
# PyTorch's ranges are operators without a depth. Events and steps may overlap, and do not nest.
NESTING_DEPTH = f"coalesce(depth, CASE kind WHEN {Kind.OPERATOR} THEN -1 ELSE -2 END)"


class Scopes:
    """Follows the nesting from one table to the next."""

    def __init__(self, database: Connection) -> None:
        self._database = database
        self._nesting = native.Nesting()

    def place(self, table: str, label: str) -> Any:
        """Makes the view `placed` of the timed records: label, ns, and what Nesting gives.

        Returns the array of their labels.
        """
        # Graph passes count their depth apart from the operators around them.
        timed: dict[str, Any] = self._database.execute(f"""
            SELECT {label} AS label, thread + (kind = {Kind.PASS})::BIGINT AS thread,
                   {NESTING_DEPTH} AS depth, micros * 1000 AS end, ns, coalesce(log_ns, 0) AS log_ns
            FROM {table} WHERE {IS_TIMED}""").fetchnumpy()
        logging = timed.pop("log_ns")  # writing the children's records is no work of the scope's
        found = self._nesting.place(*timed.values())
        found["self"] = (found["self"] - logging).clip(0)
        self._database.register("placed", {"label": timed["label"], "ns": timed["ns"], **found})
        return timed["label"]

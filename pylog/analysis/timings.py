"""Count, total, self time and percentiles of operators, graph passes, events and their steps."""

import json
from typing import Any

import numpy

from pylog.analysis.columns import NAME, STEP_NS, Kind, Scopes
from pylog.analysis.growing import GrowingTable
from pylog.reader.database import Connection, query

_ANY_LABEL = f"CASE kind WHEN {Kind.EVENT} THEN hash(origin, fields->>'event') ELSE label END"
_STEP = f"{Kind.STEP}, origin, fields->>'event', fields->>'step'"


def timing_columns(by_shape: bool) -> str:
    """Records with the same `label` are counted together. An event's is made later."""
    if not by_shape:
        return "hash(kind, origin_key, message) AS label"
    shape = "CASE WHEN has_fields AND prefix(origin, 'OPS') THEN fields->'inputs' END::TEXT"
    return f"{shape} AS shape, hash(kind, origin_key, message, shape) AS label"


class Timings:
    def __init__(self, database: Connection, by_shape: bool) -> None:
        self._database = database
        self._shape = "shape" if by_shape else "NULL"
        self._scopes = Scopes(database)
        self._named: set[int] = set()
        self._names = GrowingTable(
            database,
            "names",
            "label UBIGINT, kind TINYINT, origin TEXT, name TEXT, detail TEXT",
            "SELECT DISTINCT ON (label) * FROM names",
        )
        # Durations within 0.1% of each other come to share a row. Counts and totals stay exact.
        self._timings = GrowingTable(
            database,
            "timings",
            "label UBIGINT, ns BIGINT, calls BIGINT, total BIGINT, self BIGINT",
            """SELECT label, max(ns) AS ns, sum(calls)::BIGINT AS calls,
                      sum(total)::BIGINT AS total, sum(self)::BIGINT AS self
               FROM timings GROUP BY label, floor(ln(ns + 1) * 1000)""",
        )

    def add(self, table: str, kinds: set[Kind]) -> None:
        label = _ANY_LABEL if Kind.EVENT in kinds else "label"
        labels = set(numpy.unique(self._scopes.place(table, label)).tolist())
        self._timings.insert("SELECT label, ns, calls, total, self FROM placed")
        if Kind.REPORT in kinds or not labels <= self._named:
            self._named |= labels
            self._names.insert(f"""
                SELECT {label}, kind, origin, {NAME}, {self._shape} FROM {table} WHERE rowid IN (
                    SELECT min(rowid) FROM {table} WHERE ns IS NOT NULL GROUP BY {label})""")
        if Kind.EVENT in kinds:
            steps = f"""FROM (SELECT *, {STEP_NS} AS step_ns FROM {table}
                              WHERE kind = {Kind.EVENT}) WHERE step_ns IS NOT NULL"""
            self._timings.insert(f"SELECT hash({_STEP}), step_ns, 1, step_ns, step_ns {steps}")
            self._names.insert(f"SELECT DISTINCT hash({_STEP}), {_STEP} {steps}")

    def result(self) -> dict[str, list[dict[str, Any]]]:
        self._names.condense()
        if self._timings.was_condensed:  # or the figures would depend on where that happened
            self._timings.condense()
        found: dict[Kind, list[dict[str, Any]]] = {Kind.OPERATOR: [], Kind.PASS: []}
        events: dict[tuple[str, str], dict[str, Any]] = {}
        for row in self._figures():
            kind, detail = row.pop("kind"), row.pop("detail")
            if kind in (Kind.EVENT, Kind.STEP):
                del row["self_us"]
                blank = {"component": row["component"], "name": row["name"], "steps": []}
                event = events.setdefault((row["component"], row["name"]), blank)
                if kind == Kind.EVENT:
                    event |= row
                else:
                    del row["component"]
                    event["steps"].append(row | {"name": detail})
            elif kind in found:
                found[kind].append(row if detail is None else row | {"inputs": json.loads(detail)})
        return {
            "operators": found[Kind.OPERATOR],
            "passes": found[Kind.PASS],
            "events": [*events.values()],
        }

    def _figures(self) -> list[dict[str, Any]]:
        """A percentile is the shortest duration that so many of the calls did not exceed."""
        return query(
            self._database,
            """WITH ranked AS (
                   SELECT *, sum(calls) OVER (PARTITION BY label ORDER BY ns) AS calls_so_far,
                          sum(calls) OVER (PARTITION BY label) AS all_calls
                   FROM timings)
               SELECT kind, detail, origin AS component, name, sum(calls) AS count,
                      sum(total) / 1000 AS total_us, sum(self) / 1000 AS self_us,
                      min(ns) FILTER (calls_so_far * 2 >= all_calls) / 1000 AS p50_us,
                      min(ns) FILTER (calls_so_far * 100 >= all_calls * 99) / 1000 AS p99_us
               FROM ranked JOIN names USING (label)
               GROUP BY ALL ORDER BY total_us DESC, name, detail, component""",
        )

"""The records that are few and matter one by one: trouble, training steps and collectives."""

import json
from typing import Any

from pylog.analysis.columns import IS_PROBLEM, Kind
from pylog.reader.database import Connection, query

# Of the other records, only events need their fields.
NOTABLE_COLUMNS = f"""time, is_notable,
    CASE WHEN is_notable OR kind = {Kind.EVENT} THEN fields END AS fields"""
_MOST_LISTED = 100
_IS_GRAPH_TROUBLE = "origin IN ('SYNGRAPH/graph_break', 'SYNGRAPH/recompile')"


class Notable:
    def __init__(self, database: Connection) -> None:
        database.execute("""
            CREATE TABLE notable (kind TINYINT, time TEXT, micros BIGINT, level level, origin TEXT,
                                  author TEXT, message TEXT, fields TEXT, ns BIGINT, seq BIGINT)""")
        self._database = database

    def add(self, table: str, kinds: set[Kind]) -> None:
        self._database.execute(f"""
            INSERT INTO notable
            SELECT kind, time, micros, level, origin, author, message, fields, ns,
                   try_cast(fields->>'seq' AS BIGINT)
            FROM {table} WHERE is_notable""")

    def result(self) -> dict[str, Any]:
        return {
            "problems": self._problems(),
            "graph_breaks": self._reasons("graph_break"),
            "recompiles": self._reasons("recompile"),
            "steps": self._steps(),
            "waited_for": self._waited_for(),
        }

    def _problems(self) -> list[dict[str, Any]]:
        """Deaths, errors, stalls, then warnings. Each report is one process's own story."""
        problems = query(
            self._database,
            f"""SELECT level, origin AS component, message, count(*) AS count,
                       arg_min(time, micros) AS time, arg_min(author, micros) AS author,
                       list_sort(list(DISTINCT rank_of(author))
                                 FILTER (rank_of(author) IS NOT NULL)) AS ranks,
                       arg_min(fields, micros) AS fields
                FROM notable WHERE {IS_PROBLEM} AND NOT {_IS_GRAPH_TROUBLE}
                GROUP BY level, origin, message, kind, CASE kind WHEN {Kind.REPORT} THEN author END
                ORDER BY level = 'WARN', kind <> {Kind.REPORT}, min(micros), min(rowid)
                LIMIT {_MOST_LISTED}""",
        )
        return [
            row | {"ranks": row["ranks"] or [], "fields": json.loads(row["fields"] or "{}")}
            for row in problems
        ]

    def _reasons(self, sub: str) -> list[dict[str, Any]]:
        return query(
            self._database,
            f"""SELECT coalesce(fields->>'reason', message) AS reason, fields->>'at' AS "at",
                       count(*) AS count
                FROM notable WHERE origin = 'SYNGRAPH/{sub}' AND {IS_PROBLEM}
                GROUP BY ALL ORDER BY count DESC, reason""",
        )

    def _steps(self) -> dict[str, Any]:
        steps = f"FROM notable WHERE kind = {Kind.ITERATION} AND ns IS NOT NULL"
        overall = f"SELECT count(*) AS count, quantile_disc(ns, 0.5) / 1000 AS p50_us {steps}"
        slowest = f"""
            SELECT try_cast(fields->>'iter' AS BIGINT) AS iter, rank_of(author) AS rank, time,
                   ns / 1000 AS dur_us, try_cast(fields->>'peak' AS BIGINT) AS peak
            {steps} ORDER BY ns DESC, micros LIMIT {_MOST_LISTED}"""
        return query(self._database, overall)[0] | {"slowest": query(self._database, slowest)}

    def _waited_for(self) -> list[dict[str, Any]]:
        """At each collective, the last rank to arrive has kept the first one waiting."""
        return query(
            self._database,
            f"""WITH arrivals AS (
                   SELECT rank_of(author) AS rank, pid_of(author) AS pid, seq,
                          min(micros * 1000 - ns) AS start
                   FROM notable WHERE kind = {Kind.OPERATOR} AND seq IS NOT NULL
                   AND rank IS NOT NULL GROUP BY ALL
               ), runs AS (  -- a log is appended to, and each run counts from the start again
                   SELECT *, min(start) OVER (PARTITION BY rank, pid) AS began FROM arrivals
               ), numbered AS (
                   SELECT *, dense_rank() OVER (PARTITION BY rank ORDER BY began DESC) AS run
                   FROM runs
               ), collectives AS (
                   SELECT arg_max(rank, start) AS rank, max(start) - min(start) AS waited
                   FROM numbered GROUP BY run, seq HAVING count(*) > 1)
               SELECT rank, count(*) AS collectives, sum(waited) / 1000 AS waited_us
               FROM collectives GROUP BY rank ORDER BY waited_us DESC, rank""",
        )

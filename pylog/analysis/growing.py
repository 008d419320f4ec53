"""A table that is added to for as long as the log goes on."""

from pylog.reader.database import Connection

_UNCONDENSED_ROWS = 1_000_000


class GrowingTable:
    """Replaces itself by the query `condensed` whenever it has doubled, which takes linear time."""

    def __init__(self, database: Connection, name: str, columns: str, condensed: str) -> None:
        database.execute(f"CREATE TABLE {name} ({columns})")
        self._database = database
        self._name = name
        self._condensed = condensed
        self._rows = 0
        self.was_condensed = False
        self._limit = _UNCONDENSED_ROWS

    def insert(self, query: str) -> None:
        self._rows += self._count(f"INSERT INTO {self._name} {query}")
        if self._rows > self._limit:
            self.condense()

    def condense(self) -> None:
        self._rows = self._count(f"CREATE OR REPLACE TABLE {self._name} AS {self._condensed}")
        self.was_condensed = True
        self._limit = max(self._limit, 2 * self._rows)

    def _count(self, statement: str) -> int:
        return int(self._database.execute(statement).fetchall()[0][0])

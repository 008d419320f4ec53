"""Peak memory, and what was never freed, each with the operator that allocated it."""

from typing import Any

from pylog._levels import LogLevel
from pylog.analysis.columns import Kind
from pylog.analysis.growing import GrowingTable
from pylog.reader.database import Connection, query

# Records with no address of their own share one for each device.
MEMORY_COLUMNS = """bytes,
    hash(device, CASE WHEN ptr IS NOT NULL AND message IN ('alloc', 'free') THEN ptr END) AS address
"""
_MARK = """place BIGINT, is_peak BOOLEAN, author TEXT, thread BIGINT, device TEXT, address UBIGINT,
    is_alloc BOOLEAN, bytes BIGINT, live BIGINT, time TEXT, micros BIGINT"""
_TABLE_PLACES = 1 << 32  # a record's place is its table's number times this, and its row
_MOST_TABLES_WAITED = 16  # a mark whose operator has not come by then has none


class Memory:
    """A mark is a thread's highest record yet for a device, or a table's last for an address.

    An operator is logged at its end, perhaps in a later table, so marks other than frees wait for
    theirs.
    """

    def __init__(self, database: Connection) -> None:
        database.execute(f"CREATE TABLE waiting ({_MARK})")
        self._database = database
        self._first_place = 0
        self._highest: dict[tuple[int, str | None], int] = {}
        self._tables_waited = _MOST_TABLES_WAITED
        self._marks = GrowingTable(
            database,
            "marks",
            f"{_MARK}, label UBIGINT",
            # A free is kept for as long as its allocation may be waiting.
            """FROM marks WHERE is_peak OR place > (SELECT min(place) FROM waiting)
               OR is_alloc AND place IN (SELECT max(place) FROM marks WHERE NOT is_peak
                                         GROUP BY process_of(author), device, address)""",
        )

    def add(self, table: str, kinds: set[Kind]) -> None:
        self._first_place += _TABLE_PLACES
        if Kind.MEMORY in kinds:
            self._mark(table)
            self._tables_waited = 0
        self._tables_waited += 1
        if self._tables_waited <= _MOST_TABLES_WAITED:
            self._match(table)

    def _mark(self, table: str) -> None:
        mark = f"""{self._first_place} + rowid, $is_peak, author, thread, device, address,
                   message = 'alloc' AS is_alloc, bytes, live, time, micros"""
        memory = f"FROM {table} WHERE kind = {Kind.MEMORY}"
        lasts = "SELECT * EXCLUDE (most) FROM lasts WHERE address <> hash(device, NULL)"
        highest = self._database.execute(f"""
            CREATE OR REPLACE TABLE lasts AS
            SELECT {mark.replace("$is_peak", "false")}, most FROM {table} JOIN (
                SELECT max(rowid) AS last, max(live) AS most {memory} GROUP BY thread, address
            ) ON rowid = last;
            INSERT INTO waiting {lasts} AND is_alloc;
            SELECT thread, device, max(most) FROM lasts GROUP BY ALL""").fetchall()
        self._marks.insert(f"SELECT *, NULL FROM ({lasts} AND NOT is_alloc)")
        higher = {
            (thread, device): most
            for thread, device, most in highest
            if most > self._highest.get((thread, device), most - 1)
        }
        if higher:
            self._highest |= higher
            self._database.execute(f"""
                INSERT INTO waiting
                SELECT {mark.replace("$is_peak", "true")} FROM {table} WHERE rowid IN (
                    SELECT arg_max(rowid, live::HUGEINT * {_TABLE_PLACES} - rowid)
                    {memory} AND live >= {min(higher.values())} GROUP BY thread, device)""")

    def _match(self, table: str) -> None:
        """The outermost operator is the one at INFO. A process may also have died in it."""
        first = self._first_place
        ((earliest, has_older),) = self._database.execute(f"""
            SELECT min(place - {first}) FILTER (place >= {first}), bool_or(place < {first})
            FROM waiting""").fetchall()
        outermost = f"""FROM {table} WHERE enum_code(level) >= {LogLevel.INFO:d}
            AND (kind = {Kind.OPERATOR} OR (kind = {Kind.REPORT} AND depth IS NOT NULL))"""
        # The join sorts them, and most are of no use to it: new marks lie near the table's end.
        useful = [] if earliest is None else [f"rowid > {earliest}"]
        useful += [f"rowid IN (SELECT min(rowid) {outermost} GROUP BY thread)"] * bool(has_older)
        if not useful:
            return
        operators = f"SELECT {first} + rowid AS place, thread, label, micros - ns / 1000 AS start"
        later = " UNION ALL ".join(f"{operators} {outermost} AND {rows}" for rows in useful)
        # The 1 below is the microsecond to which a time is cut.
        too_old = first - _MOST_TABLES_WAITED * _TABLE_PLACES
        self._database.execute(f"""
            CREATE OR REPLACE TABLE matched AS
            SELECT waiting.*, CASE WHEN micros + 1 > start THEN label END AS label,
                   label IS NOT NULL OR waiting.place < {too_old} AS is_settled
            FROM waiting ASOF LEFT JOIN ({later}) AS later
            ON waiting.thread = later.thread AND waiting.place < later.place;
            CREATE OR REPLACE TABLE waiting AS
            SELECT * EXCLUDE (label, is_settled) FROM matched WHERE NOT is_settled""")
        self._marks.insert("SELECT * EXCLUDE (is_settled) FROM matched WHERE is_settled")

    def result(self) -> dict[str, list[dict[str, Any]]]:
        """Needs `names`, and `notable`: without allocations, steps and reports tell the peak."""
        self._marks.insert("SELECT *, NULL FROM waiting")
        self._database.execute("TRUNCATE waiting")
        self._marks.condense()
        self._database.execute(f"""
            CREATE VIEW named_marks AS
            SELECT *, CASE kind WHEN {Kind.REPORT} THEN name[strpos(name, ': ') + 2:]
                           ELSE name END AS operator
            FROM marks LEFT JOIN names USING (label)""")
        who = "rank_of(author) AS rank, pid_of(author) AS pid"
        peaks = f"""
            WITH candidates AS (
                SELECT author, device, live AS bytes, time, operator, place
                FROM named_marks WHERE is_peak
                UNION ALL
                SELECT author, CASE kind WHEN {Kind.ITERATION} THEN fields->>'device' END,
                       try_cast(fields->>'peak' AS BIGINT) AS peak, NULL, NULL, 0
                FROM notable WHERE kind IN ({Kind.REPORT}, {Kind.ITERATION}) AND peak IS NOT NULL
                AND process_of(author) NOT IN (
                    SELECT process_of(author) FROM marks WHERE is_peak AND is_alloc))
            SELECT {who}, device, bytes, time, operator FROM candidates
            QUALIFY row_number() OVER (PARTITION BY rank, pid, device
                                       ORDER BY bytes DESC, place) = 1
            ORDER BY bytes DESC, rank, pid"""
        never_freed = f"""
            SELECT {who}, device, operator, count(*) AS blocks, sum(bytes) AS bytes
            FROM named_marks WHERE NOT is_peak GROUP BY ALL
            ORDER BY 6 DESC, rank, pid, operator"""
        return {
            "peaks": query(self._database, peaks),
            "never_freed": query(self._database, never_freed),
        }

"""A log in the Chrome trace format, which Perfetto opens."""

from collections.abc import Iterator

from pylog.analysis.columns import (
    IS_TIMED,
    NAME,
    NESTING_DEPTH,
    STEP_NS,
    Kind,
    Scopes,
    columns_with,
)
from pylog.reader.database import Connection
from pylog.reader.reading import Reading

# Only scopes nest on a thread (X). Whatever may overlap gets a track of its own (b, and later e).
_ENTRIES = f"""
SELECT author, kind = {Kind.PASS}, 'X', message, origin, start, stop - start, fields
FROM $table JOIN placed ON rowid = label WHERE {NESTING_DEPTH} >= -1
UNION ALL
SELECT author, false, 'b', {NAME}, origin, micros * 1000 - ns, ns, fields
FROM $table WHERE ({IS_TIMED} AND {NESTING_DEPTH} < -1)
            OR (kind = {Kind.REPORT} AND level = 'ERR' AND ns >= 0)
UNION ALL
SELECT author, false, 'b', concat(fields->>'event', ': ', fields->>'step'), origin,
       micros * 1000 - step_ns, step_ns, fields
FROM (SELECT *, {STEP_NS} AS step_ns FROM $table WHERE kind = {Kind.EVENT}) WHERE step_ns > 0
UNION ALL
SELECT author, false, 'C', concat_ws(' ', 'memory', device), origin, micros * 1000, NULL,
       concat('{{"bytes":', live, '}}')
FROM $table WHERE kind = {Kind.MEMORY}
UNION ALL
SELECT author, false, 'i', message, origin, micros * 1000, NULL, fields
FROM $table WHERE kind = {Kind.REPORT} OR (ns IS NULL AND depth IS NULL AND kind <> {Kind.EVENT}
                                      AND message NOT IN ('alloc', 'free'))
"""

# Ranks on different hosts may have the same pid, so the trace numbers them itself. The tids come
# after all the pids, since a viewer takes a thread with its process's number for the main one.
_THREADS = """
CREATE TABLE threads AS
SELECT author, of_passes,
       dense_rank() OVER (ORDER BY rank_of(author), pid_of(author)) AS pid,
       count(*) OVER () + row_number() OVER (ORDER BY tid_of(author), author, of_passes) AS tid
FROM (SELECT DISTINCT author, of_passes FROM entries)
"""
_NAMES = """
SELECT DISTINCT json_object('ph', 'M', 'name', 'process_name', 'pid', pid, 'args', json_object(
    'name', concat('rank ' || rank_of(author) || ', ', 'pid ', pid_of(author)))) FROM threads
UNION ALL
SELECT json_object('ph', 'M', 'name', 'thread_name', 'pid', pid, 'tid', tid, 'args', json_object(
    'name', if(of_passes, 'graph passes of ', 'thread ') || tid_of(author))) FROM threads
"""
# Times count from the first, since a double cannot hold the nanoseconds since 1970.
_LINES = """
SELECT concat('{"ph":"', phase, '"', common, ',"ts":', (start - $zero) / 1000,
              CASE phase WHEN 'X' THEN ',"dur":' || ns / 1000 END, ',"args":' || fields, '}',
              CASE phase WHEN 'b' THEN
                  concat(',{"ph":"e"', common, ',"ts":', (start + ns - $zero) / 1000, '}') END)
FROM (SELECT *, concat(',"name":', to_json(name), ',"cat":', to_json(origin), ',"pid":', pid,
                       ',"tid":', tid, CASE phase WHEN 'b' THEN
                           concat(',"id2":{"local":"', entries.rowid, '"}') END) AS common
      FROM entries JOIN threads USING (author, of_passes))
"""


def trace_json(reading: Reading) -> Iterator[str]:
    """The logs have been read when it returns. The text is made as it is taken."""
    database = reading.database
    database.execute("""
        CREATE TABLE entries (author TEXT, of_passes BOOLEAN, phase TEXT, name TEXT, origin TEXT,
                              start BIGINT, ns BIGINT, fields TEXT)""")
    scopes = Scopes(database)
    for table in reading.tables(columns_with("fields")):
        scopes.place(table, "rowid")
        database.execute("INSERT INTO entries " + _ENTRIES.replace("$table", table))
    database.execute(_THREADS)
    ((zero,),) = database.execute("SELECT coalesce(min(start), 0) FROM entries").fetchall()
    return _document(database, [_NAMES, _LINES.replace("$zero", str(zero))])


def _document(database: Connection, queries: list[str]) -> Iterator[str]:
    yield '{"displayTimeUnit":"ns","traceEvents":[\n'
    separator = ""
    for query in queries:
        result = database.execute(query)
        while rows := result.fetchmany(4096):
            yield separator + ",\n".join(text for (text,) in rows)
            separator = ",\n"
    yield "\n]}\n"

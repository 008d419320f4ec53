"""Records with the columns that users query, in `pylog sql` and in Parquet alike."""

from pylog.reader.parser import Columns

TYPES = {
    "time": "TIMESTAMP",
    **dict.fromkeys(["level", "component", "sub"], "TEXT"),
    "rank": "INTEGER",
    **dict.fromkeys(["pid", "tid"], "BIGINT"),
    "message": "TEXT",
    "fields": "JSON",
    "dur_us": "DOUBLE",
}
PARSED = Columns("micros, time[-6:] AS utc_offset, message, fields, dur_us", {"dur_us": "DOUBLE"})
FROM_PARSED = """make_timestamp(micros) AS time, level::TEXT AS level,
    component_of(origin) AS component, sub_of(origin) AS sub, rank_of(author) AS rank,
    pid_of(author) AS pid, tid_of(author) AS tid, message, coalesce(fields, '{}') AS fields, dur_us
"""

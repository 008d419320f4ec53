"""`pylog sql`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pylog.cli.options import AsJson, Given, Logs, with_filters
from pylog.reader import ReadError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_AS_TEXT = "SELECT COLUMNS(*)::TEXT FROM answer"
_MOST_ROWS_ON_SCREEN = 1000


@with_filters
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB's SQL.")],
    logs: Logs = None,
    as_json: AsJson = False,
    *,
    filters: Given,
) -> None:
    """Query `logs`: time, level, component, sub, rank, pid, tid, message, fields, dur_us."""
    import duckdb

    from pylog.cli.session import reading_of
    from pylog.reader.table import FROM_PARSED, PARSED, TYPES

    try:
        with reading_of(logs, filters) as reading:
            database = reading.database
            database.execute(f"CREATE TABLE logs ({', '.join(map(' '.join, TYPES.items()))})")
            for statement in database.extract_statements(query)[:1]:
                if statement.type == duckdb.StatementType.SELECT:
                    database.sql(statement.query)  # a mistake shows before a long wait
            for table in reading.tables(PARSED):
                database.execute(f"INSERT INTO logs SELECT {FROM_PARSED} FROM {table}")
        if (result := database.sql(query)) is not None:
            result.create_view("answer")
            _print(database, result.columns, as_json)
    except duckdb.Error as error:
        raise ReadError(str(error)) from None


def _print(database: "DuckDBPyConnection", names: list[str], as_json: bool) -> None:
    from pylog.reader.escapes import for_column, for_json

    if as_json:
        objects = database.execute("SELECT to_json(struct_pack(*COLUMNS(*))) FROM answer")
        while rows := objects.fetchmany(1024):
            sys.stdout.writelines(for_json(text) + "\n" for (text,) in rows)
    elif sys.stdout.isatty():
        _show(names, database.execute(_AS_TEXT).fetchmany(_MOST_ROWS_ON_SCREEN + 1))
    else:
        texts = database.execute(_AS_TEXT)
        rows = [tuple(names)]
        while rows:
            sys.stdout.writelines(
                "\t".join(for_column(cell or "") for cell in row) + "\n" for row in rows
            )
            rows = texts.fetchmany(1024)


def _show(names: list[str], rows: list[tuple[str | None, ...]]) -> None:
    from operator import itemgetter

    from pylog.analysis.tables import Column, table
    from pylog.cli.showing import show

    columns = [Column(name, itemgetter(index)) for index, name in enumerate(names)]
    shown = table("Result" if rows else "No rows", columns, rows, _MOST_ROWS_ON_SCREEN)
    show([], [shown._replace(note=shown.note and "and more, which a pipe or a file gets")])

"""`pylog stats` and `pylog diff`."""

from typing import Annotated

import typer

from pylog.cli.options import AsJson, By, Given, Grouping, Logs, Top, with_filters


@with_filters
def stats(
    logs: Logs = None,
    by: By = Grouping.NAME,
    top: Top = 15,
    as_json: AsJson = False,
    *,
    filters: Given,
) -> None:
    """Tell what went wrong, and where the time and the memory went."""
    from pylog.analysis.summary import summarize
    from pylog.analysis.tables import headlines, summary_tables
    from pylog.cli.session import reading_of
    from pylog.cli.showing import show, show_json

    with reading_of(logs, filters) as reading:
        summary = summarize(reading, by_shape=by is Grouping.SHAPE)
    if as_json:
        show_json(summary)
    else:
        show(headlines(summary), summary_tables(summary, top))


@with_filters
def diff(
    a: Annotated[str, typer.Argument(metavar="A", help="The earlier run's log or folder.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The later run's.")],
    by: By = Grouping.NAME,
    top: Top = 15,
    as_json: AsJson = False,
    *,
    filters: Given,
) -> None:
    """Tell which operators got slower or faster, and how peak memory moved."""
    from pylog.analysis.comparison import compare
    from pylog.analysis.summary import Summary, summarize
    from pylog.analysis.tables import comparison_tables, headlines
    from pylog.cli.session import reading_of
    from pylog.cli.showing import show, show_json

    def summary_of(name: str) -> Summary:
        with reading_of([name], filters) as reading:
            return summarize(reading, by_shape=by is Grouping.SHAPE)

    sides = {"A": summary_of(a), "B": summary_of(b)}
    comparison = compare(*sides.values())
    if as_json:
        show_json(comparison)
    else:
        lines = [f"{side}: {line}" for side, each in sides.items() for line in headlines(each)]
        show(lines, comparison_tables(comparison, top))

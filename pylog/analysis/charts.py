"""The report's memory curve and timeline, with few enough points for a browser."""

import html
from typing import Any

import plotly.graph_objects as graphs  # type: ignore[import-untyped]
from plotly.subplots import make_subplots  # type: ignore[import-untyped]

from pylog.analysis.columns import IS_PROBLEM, NAME, Kind
from pylog.analysis.summary import Summary
from pylog.analysis.wording import duration
from pylog.reader.database import Connection, query
from pylog.reader.escapes import for_screen

MOST_BARS = 4000
_MOST_MARKERS = 500
_CURVE_SLICES = 1500
_LOG_BYTES_A_SAMPLE = 8 << 20  # a log of n times this keeps the extremes of every n records
_COLOURS = {"OPS": "#3b6fb6", "SYNGRAPH": "#8a5fbf", "RUNTIME": "#8b97a6", "APP": "#2f9e77"}
_TROUBLE = "#d1342f"


class Samples:
    """A part of the summary: the memory in use, the longest spans, and the first problems."""

    def __init__(self, database: Connection, log_size: int) -> None:
        database.execute("""
            CREATE TABLE curve (process TEXT, device TEXT, micros BIGINT, live BIGINT);
            CREATE TABLE spans (author TEXT, origin TEXT, name TEXT, micros BIGINT, ns BIGINT,
                                level TEXT)""")
        self._database = database
        self._stride = 1 + log_size // _LOG_BYTES_A_SAMPLE

    def add(self, table: str, kinds: set[Kind]) -> None:
        memory = f"(SELECT *, rowid AS place FROM {table} WHERE kind = {Kind.MEMORY})"
        extremes = _extremes(memory, "author", f"place // {self._stride}")
        self._database.execute(f"""
            INSERT INTO curve SELECT process_of(author), device, micros, live FROM ({extremes});
            CREATE OR REPLACE TABLE spans AS FROM spans UNION ALL
            SELECT author, origin, ({NAME})[:200], micros, ns, level
            FROM {table} WHERE ns IS NOT NULL AND (kind <> {Kind.REPORT} OR level = 'ERR')
            ORDER BY ns DESC LIMIT {MOST_BARS}""")

    def result(self) -> Summary:
        curve = """(SELECT *, rowid AS place,
                           (SELECT max(micros) - min(micros) FROM curve) AS length FROM curve)"""
        slices = _extremes(curve, "process", f"micros // (1 + length // {_CURVE_SLICES})")
        curves = f"""SELECT concat_ws(' ', process, device) AS name,
                            list(micros ORDER BY micros, place) AS micros,
                            list(live ORDER BY micros, place) AS live
                     FROM ({slices}) GROUP BY process, device ORDER BY name"""
        markers = f"""SELECT author, message[:200] AS name, micros FROM notable WHERE {IS_PROBLEM}
                      ORDER BY level = 'WARN', micros LIMIT {_MOST_MARKERS}"""
        return {
            "curves": query(self._database, curves),
            "spans": query(self._database, "FROM spans ORDER BY ns DESC"),
            "markers": query(self._database, markers),
        }


def _extremes(samples: str, owner: str, slice_number: str) -> str:
    """The highest, the lowest and the last sample of each slice, so that no peak is lost."""
    return f"""FROM {samples} WHERE place IN (
        SELECT unnest([arg_max(place, live), arg_min(place, live), max(place)])
        FROM {samples} GROUP BY {owner}, device, {slice_number}) ORDER BY place"""


def chart_html(summary: Summary) -> str:
    """Both charts on one time axis, with Plotly itself inside."""
    curves, spans, markers = summary["curves"], summary["spans"], summary["markers"]
    starts = [_start(span) for span in spans] + [marker["micros"] for marker in markers]
    zero = min(starts + [curve["micros"][0] for curve in curves], default=0)
    lanes = sorted({_lane(span) for span in spans} | {_marker_lane(each) for each in markers})
    heights = [220, 60 + 26 * len(lanes)]
    timeline = "Timeline" + f" (the {MOST_BARS:,} longest)" * (len(spans) == MOST_BARS)
    figure = make_subplots(
        2,
        shared_xaxes=True,
        row_heights=heights,
        vertical_spacing=50 / sum(heights),
        subplot_titles=["Memory in use" if curves else "No allocations were logged", timeline],
    )
    for curve in curves:
        figure.add_trace(_line(curve, zero), 1, 1)
    figure.add_trace(_bars(spans, zero), 2, 1)
    figure.add_trace(_crosses(markers, zero), 2, 1)
    figure.update_yaxes(title="MiB", rangemode="tozero", row=1)
    figure.update_yaxes(type="category", categoryarray=lanes[::-1], row=2)
    figure.update_xaxes(title="seconds", row=2)
    figure.update_layout(
        template="plotly_white",
        barmode="overlay",
        height=sum(heights) + 120,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
    )
    options = {"displaylogo": False, "responsive": True, "showSendToCloud": False}
    return str(figure.to_html(full_html=False, include_plotlyjs=True, config=options))


def _label(text: str) -> str:
    """Plotly would read tags and links in it."""
    return html.escape(for_screen(text), quote=False)


def _start(span: dict[str, Any]) -> float:
    return float(span["micros"] - span["ns"] / 1000)


def _component(span: dict[str, Any]) -> str:
    return str(span["origin"].partition("/")[0])


def _lane(span: dict[str, Any]) -> str:
    return f"{span['author']} {_component(span)}"


def _marker_lane(marker: dict[str, Any]) -> str:
    return f"{marker['author']} problems"


def _line(curve: dict[str, Any], zero: float) -> Any:
    return graphs.Scatter(
        name=_label(curve["name"]),
        x=[(micros - zero) / 1e6 for micros in curve["micros"]],
        y=[live / 2**20 for live in curve["live"]],
        mode="lines",
        line={"shape": "hv", "width": 1.2},
        showlegend=True,
    )


def _bars(spans: list[dict[str, Any]], zero: float) -> Any:
    colours = [
        _TROUBLE if span["level"] == "ERR" else _COLOURS.get(_component(span), _COLOURS["RUNTIME"])
        for span in spans
    ]
    return graphs.Bar(
        orientation="h",
        y=[_lane(span) for span in spans],
        base=[(_start(span) - zero) / 1e6 for span in spans],
        x=[span["ns"] / 1e9 for span in spans],
        hovertext=[f"{_label(span['name'])}: {duration(span['ns'] / 1000)}" for span in spans],
        hoverinfo="text",
        marker={"color": colours, "opacity": 0.65, "line": {"color": colours, "width": 0.4}},
        showlegend=False,
    )


def _crosses(markers: list[dict[str, Any]], zero: float) -> Any:
    return graphs.Scatter(
        x=[(marker["micros"] - zero) / 1e6 for marker in markers],
        y=[_marker_lane(marker) for marker in markers],
        hovertext=[_label(marker["name"]) for marker in markers],
        hoverinfo="text",
        mode="markers",
        marker={"color": _TROUBLE, "symbol": "x", "size": 9},
        showlegend=False,
    )

"""One HTML page that needs no network."""

import os
from html import escape

from pylog.analysis.charts import Samples, chart_html
from pylog.analysis.summary import summarize
from pylog.analysis.tables import Table, headlines, summary_tables
from pylog.reader.escapes import for_screen
from pylog.reader.reading import Reading

_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
_STYLE = """
body { font: 14px/1.45 system-ui, sans-serif; color: #1d2530; max-width: 1150px; margin: 1.5em auto;
       padding: 0 1em }
h1 { font-size: 1.5em; margin: 0 } h2 { font-size: 1.1em; margin: 1.4em 0 .3em }
p { color: #56616f; margin: .3em 0 } table { border-collapse: collapse; margin-bottom: .8em }
th, td { text-align: left; vertical-align: top; padding: .2em 1.4em .2em 0;
         border-bottom: 1px solid #e3e7ec }
th { color: #56616f } td { white-space: pre-wrap; overflow-wrap: break-word; max-width: 40em }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
"""


def report_html(reading: Reading, top: int, by_shape: bool) -> str:
    samples = Samples(reading.database, sum(log.size for log in reading.logs))
    summary = summarize(reading, samples, by_shape=by_shape)
    title = escape(for_screen(", ".join(map(os.path.basename, summary["logs"]))))
    sections = [_table_html(table) for table in summary_tables(summary, top)]
    sections.insert(1 if summary["problems"] else 0, chart_html(summary))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{title}</title><style>{_STYLE}</style></head>
<body><h1>{title}</h1>
{"".join(f"<p>{escape(line)}</p>" for line in headlines(summary))}
{"".join(sections)}
</body></html>
"""


def _table_html(table: Table) -> str:
    classes = [' class="number"' * column.is_number for column in table.columns]

    def row(tag: str, cells: list[str]) -> str:
        pairs = zip(classes, cells, strict=True)
        return (
            f"<tr>{''.join(f'<{tag}{kind}>{escape(text)}</{tag}>' for kind, text in pairs)}</tr>\n"
        )

    head = row("th", [column.title for column in table.columns])
    body = "".join(row("td", cells) for cells in table.rows)
    return f"<h2>{escape(table.title)}</h2><table>{head}{body}</table><p>{table.note}</p>\n"

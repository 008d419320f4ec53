"""The `pylog` command. Each sub-command imports what it needs when it runs, to start quickly."""

import io
import sys

import typer

from pylog.cli.cat import cat, tail
from pylog.cli.config import config
from pylog.cli.doctor import doctor
from pylog.cli.export import export
from pylog.cli.ps import ps
from pylog.cli.run import run
from pylog.cli.sql import sql
from pylog.cli.stats import diff, stats
from pylog.cli.viewers import report, trace
from pylog.reader import ReadError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command(context_settings={"allow_interspersed_args": False})(run)
for command in (tail, cat, stats, ps, diff, trace, report, sql, export, doctor, config):
    app.command()(command)


@app.callback()
def _about() -> None:
    """Structured logs of ML operator runtimes."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # as logs are
    try:
        app(prog_name="pylog")
    except (ReadError, OSError) as error:
        sys.exit(f"pylog: {error}")

"""The `pylog` command: one module for each sub-command."""

import typer

from pylog.cli.config import config

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(config)


@app.callback()
def _about() -> None:
    """Structured logs of ML operator runtimes."""


def main() -> None:
    app(prog_name="pylog")

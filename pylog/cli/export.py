"""`pylog export`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from pylog._settings import cleaned
from pylog.analysis.wording import counted
from pylog.cli.options import Given, Logs, log_names, with_filters
from pylog.reader import ReadError


def _option(metavar: str, meaning: str) -> object:
    return typer.Option(metavar=metavar, help=meaning, show_default=False)


@with_filters
def export(
    logs: Logs = None,
    parquet: Annotated[Path | None, _option("DIR", "Write Parquet into this new folder.")] = None,
    ray: Annotated[
        str | None, _option("ADDRESS", "With --parquet: take the logs of this Ray cluster's nodes.")
    ] = None,
    otlp: Annotated[
        str | None, _option("ENDPOINT", "Send what is new by OTLP/HTTP: http://localhost:4318.")
    ] = None,
    following: Annotated[
        bool, typer.Option("--follow", "-f", help="With --otlp: go on as the log grows.")
    ] = False,
    state: Annotated[
        Path | None, _option("DIR", "With --otlp: keep the bookmarks here, not beside the logs.")
    ] = None,
    *,
    filters: Given,
) -> None:
    """Write logs as Parquet, or send them to an OpenTelemetry endpoint."""
    if parquet is not None and otlp is None and not following and state is None:
        _to_parquet(logs, filters, parquet.expanduser(), ray and cleaned(ray))
    elif otlp is not None and parquet is None and ray is None:
        state = state and state.expanduser()
        _to_otlp(logs, filters, cleaned(otlp), following, state)
    else:
        raise typer.BadParameter(
            "give --parquet DIR [--ray ADDRESS], or --otlp ENDPOINT [-f] [--state DIR]"
        )


def _to_parquet(logs: list[str] | None, filters: Given, folder: Path, ray: str | None) -> None:
    from pylog.cli.session import note, note_left_out, reading_of
    from pylog.export.parquet import new_export, write_logs
    from pylog.reader.filters import Filters

    if ray is None:
        with reading_of(logs, filters) as reading, new_export(folder) as entries:
            entries += write_logs(reading, folder)
    else:
        with _extra("ray"):
            from pylog.export.cluster import write_logs_of_nodes
        with new_export(folder) as entries:
            entries += write_logs_of_nodes(ray, log_names(logs), Filters(**filters), folder, note)
        note_left_out(entries)
    note(f"wrote {counted(len(entries), 'log')} to {folder}")


def _to_otlp(
    logs: list[str] | None, filters: Given, address: str, following: bool, state: Path | None
) -> None:
    from pylog.cli.session import note, reading_of

    with _extra("otlp"):
        from pylog.export.otlp import Endpoint
        from pylog.export.shipping import Shipper
    endpoint = Endpoint(address)
    with reading_of(logs, filters, progress=not following, may_be_missing=following) as reading:
        if not reading.logs:
            note(f"waiting for {' and '.join(reading.names)}")
        shipper = Shipper(reading, endpoint, state, note)
        shipper.run(following)
    note(f"sent {counted(shipper.sent, 'record')} to {endpoint.name}")


@contextlib.contextmanager
def _extra(name: str) -> Iterator[None]:
    """Names the packages, since ipex-log itself is installed from a path."""
    from importlib.metadata import requires

    try:
        yield
    except ImportError as error:
        needs = (each.partition(";") for each in requires("ipex-log") or [])
        packages = [f"'{package.strip()}'" for package, _, marker in needs if name in marker]
        raise ReadError(
            f"--{name} needs the extra `{name}` ({error}): pip install {' '.join(packages)}"
        ) from None

"""The arguments that the commands share."""

import enum
import functools
import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any

import typer

from pylog._settings import cleaned


class Grouping(enum.StrEnum):
    NAME = "name"
    SHAPE = "shape"


Logs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[LOG]...",
        help="A log's name, a folder, or - for stdin. By default IPEX_LOG_OUTPUT, or this folder.",
        show_default=False,
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Top = Annotated[int, typer.Option(min=1, help="The most rows of a table to show.")]
By = Annotated[Grouping, typer.Option(help="Tell operators apart by name, or by inputs too.")]
Given = dict[str, Any]

_FILTERS = {
    "level": ("LEVEL", "This level and above."),
    "component": ("FILTER", "As IPEX_LOG_COMPONENT: 'OPS/aten;MEMORY=WARN'."),
    "rank": ("RANKS", "0, or 0,2 or 0-3."),
    "event": ("NAME", "The steps of this event."),
    "since": ("TIME", "2027-01-02T07:02:15, or 07:02, or 10m for that long ago."),
    "until": ("TIME", "Likewise."),
    "grep": ("REGEX", "Found in the message or the fields."),
    "slower_than": ("DURATION", "Operators and steps that took longer: 50us, 2ms, 1.5s."),
}


def can_be_read_back(output: str) -> bool:
    """Not the console, a pipe or a device, whatever they are redirected to."""
    if not output or output.startswith(("/dev/std", "/dev/fd/")):
        return False
    return os.path.isfile(output) or not os.path.exists(output)


def log_names(logs: list[str] | None) -> list[str]:
    output = cleaned(os.environ.get("IPEX_LOG_OUTPUT", ""))
    return logs or [output if can_be_read_back(output) or os.path.isdir(output) else "."]


def with_filters(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the filter options, in place of its `filters`, which gets those given."""

    @functools.wraps(command)
    def filtered(**arguments: Any) -> None:
        values = {name: arguments.pop(name) for name in _FILTERS}
        given = {name: value for name, value in values.items() if value is not None}
        command(**arguments, filters=given)

    parameters = dict(inspect.signature(command).parameters)
    del parameters["filters"]
    for name, (metavar, meaning) in _FILTERS.items():
        option = typer.Option(metavar=metavar, help=meaning, rich_help_panel="Filters")
        parameters[name] = inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, option],
        )
    filtered.__dict__["__signature__"] = inspect.Signature(list(parameters.values()))
    filtered.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return filtered

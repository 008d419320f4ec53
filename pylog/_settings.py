"""The getters and setters. The core parses every value, so they mean what the variables do."""

from __future__ import annotations

import os

from pylog._core import native
from pylog._levels import LevelLike, LogLevel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import EllipsisType as Unchanged

    Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
    Size = float | str


def cleaned(value: object) -> str:
    """Without the spaces, line ends and quotes that come with pasting it."""
    return os.fsdecode(native.cleaned(os.fsencode(str(value))))


def _as_typed(name: str, value: object) -> bytes:
    """The value as it would stand in its variable."""
    if name == "output":
        return b"" if value is None else os.fsencode(value)  # type: ignore[arg-type]
    if name == "ranks" and not isinstance(value, str) and hasattr(value, "__iter__"):
        return os.fsencode("[" + ",".join(map(str, value)) + "]")
    return os.fsencode(str(value))


def _export(name: str) -> None:
    """Put a setting in the environment, where spawned children find it."""
    variable = b"IPEX_LOG_" + name.upper().encode()
    if value := native.given_setting(name):
        os.environb[variable] = value
    else:
        os.environb.pop(variable, None)


_listeners: list[Callable[[], None]] = []


def on_change(listener: Callable[[], None]) -> None:
    """Call `listener` before each Python setter returns, and soon after each C++ one."""
    if not _listeners:
        native.on_cpp_setter(_tell_listeners)
    _listeners.append(listener)


def _tell_listeners() -> None:
    for listener in _listeners:
        listener()


def _apply(values: dict[str, bytes]) -> None:
    native.configure(values)
    for name in values:
        _export(name)
    _tell_listeners()


class Restorer:
    """What `configure` returns: in a `with`, it puts the earlier settings back."""

    def __init__(self, earlier: dict[str, bytes]) -> None:
        self._earlier = earlier

    def __enter__(self) -> None:
        return None

    def __exit__(self, *exception: object) -> None:
        _apply(self._earlier)


def configure(
    *,
    level: LevelLike | Unchanged = ...,
    component: str | Unchanged = ...,
    output: Path | Unchanged | None = ...,
    rotate_size: Size | Unchanged = ...,
    split_size: Size | Unchanged | None = ...,
    rotate_count: int | str | Unchanged = ...,
    format: str | Unchanged = ...,
    ranks: int | str | Iterable[int] | Unchanged = ...,
    stall_seconds: float | str | Unchanged = ...,
    sync: bool | int | str | Unchanged = ...,
) -> Restorer:
    """Change several settings at once, or none if this raises ValueError or OSError."""
    given = locals().copy()  # in Python 3.12 a debugger would add to it during the loop
    values = {name: _as_typed(name, value) for name, value in given.items() if value is not ...}
    earlier = {name: native.given_setting(name) for name in values}
    _apply(values)
    return Restorer(earlier)


def _megabytes(size: float) -> float:
    return int(size) if size.is_integer() else size


def get_log_level() -> LogLevel:
    """The level, which equals its number and prints its name."""
    return LogLevel(native.log_level())


def set_log_level(level: LevelLike) -> None:
    """Take a number from -1 to 5, or a name such as "INFO"."""
    configure(level=level)


def get_log_component() -> str:
    """The filter, as it was given."""
    return native.log_component()


def set_log_component(component: str) -> None:
    """Take a filter, such as "OPS;MEMORY" or "ALL;MEMORY=WARN"."""
    configure(component=component)


def get_log_output_file_path() -> str:
    """The absolute path, or "" for stderr."""
    return os.fsdecode(native.given_setting("output"))


def set_log_output_file_path(path: Path | None) -> None:
    """Take a path, which may have ~, {rank}, {pid} and {host}; or "" for stderr."""
    configure(output=path)


def get_log_rotate_file_size() -> float:
    """In MB."""
    return _megabytes(native.rotate_size())


def set_log_rotate_file_size(size: Size) -> None:
    """Take a number of MB, or a size with its unit, such as "512KB"."""
    configure(rotate_size=size)


def get_log_split_file_size() -> float:
    """In MB, or -1 when splitting is off."""
    return _megabytes(native.split_size())


def set_log_split_file_size(size: Size | None) -> None:
    """Take a size, or -1 or None to go back to rotation."""
    configure(split_size=size)


# A child that starts in another folder must still find the same file.
if native.given_setting("output"):
    _export("output")

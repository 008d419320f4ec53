"""What goes wrong in the hook is told to the user, and never reaches the program."""

import contextlib
import functools
import os
from collections.abc import Iterator

_STDERR = 2


@functools.cache
def warn(problem: str) -> None:
    """Once, on stderr, as the core does. `warnings.warn` can be set to raise."""
    with contextlib.suppress(OSError):
        os.write(_STDERR, os.fsencode(f"ipex-log: {problem}\n"))


@contextlib.contextmanager
def contained(what: str) -> Iterator[None]:
    """For code that PyTorch calls, which leans on interfaces that change between its versions."""
    try:
        yield
    except Exception as error:
        warn(f"{what} is not logged in full: {error!r}")

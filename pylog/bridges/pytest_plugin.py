"""The pytest plugin. It is installed outside the package, so that pytest does not import that."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pylog.bridges.capturing import Captured


@pytest.fixture
def pylog_records() -> "Iterator[Captured]":
    """Every record of the test, from C++ too, whatever the level and filter were."""
    import pylog

    with pylog.capture(level="TRACE", component="ALL") as records:
        yield records

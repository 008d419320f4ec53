"""What a record costs through each bridge, beside the other logger writing the same columns."""

import contextlib
import functools
import logging
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import loguru
from harness import build, medians, output_of, row, take_lines

import pylog

COUNT = 20_000
CPP_COUNT = 400_000
LOGGING_COLUMNS = "%(asctime)s\t%(levelname)s\tAPP/%(name)s\t%(process)d:%(thread)d\t%(message)s"
LOGURU_COLUMNS = "{time}\t{level}\tAPP/{name}\t{process.id}:{thread.id}\t{message}"

# A route is `SOURCE to DESTINATION`; ours always writes its own file as well.
PYTHON_ROUTES = ("logging to file", "logging to ours", "loguru to file", "loguru to ours")
PYTHON_ROUTES_OUT = ("ours to function", "ours to logging", "ours to loguru")
CPP_ROUTES = ("spdlog to file", "spdlog to ours", "ours to sink", "ours to spdlog")


@contextlib.contextmanager
def logging_to(path: Path | None) -> Iterator[None]:
    """To its own file, or to ours."""
    handler = logging.FileHandler(path) if path else pylog.Handler()
    logging.basicConfig(level=logging.INFO, format=LOGGING_COLUMNS, handlers=[handler], force=True)
    yield
    handler.close()


@contextlib.contextmanager
def loguru_to(path: Path | None) -> Iterator[None]:
    loguru.logger.remove()
    if path:
        loguru.logger.add(path, format=LOGURU_COLUMNS)
    else:
        loguru.logger.add(pylog.loguru_sink())
    yield
    loguru.logger.remove()


def lines_of(route: str, count: int) -> int:
    writes_both = route in ("ours to logging", "ours to loguru", "ours to spdlog")
    return count * 2 if writes_both else count


def in_python(folder: Path, route: str) -> float:
    source, destination = route.split(" to ")
    theirs = None if destination == "ours" else folder / "theirs.log"
    methods: dict[str, Callable[..., None]] = {
        "logging": logging.getLogger("db").info,
        "loguru": loguru.logger.info,
        "ours": pylog.get_logger("db").info,
    }
    sinks: dict[str, Callable[[], contextlib.AbstractContextManager[object]]] = {
        "function": functools.partial(pylog.add_sink, id),
        "logging": pylog.to_logging,
        "loguru": pylog.to_loguru,
    }
    info = methods[source]
    message = "launch %s n=%d" if source == "logging" else "launch {} n={}"
    with (
        pylog.configure(level="INFO", output=folder / "ours.log"),
        logging_to(theirs),
        loguru_to(theirs),
        sinks.get(destination, contextlib.nullcontext)(),
    ):
        start = time.perf_counter()
        for number in range(COUNT):
            info(message, "conv2d", number)
        pylog.flush()
        seconds = time.perf_counter() - start
    take_lines(folder, lines_of(route, COUNT))
    return seconds / COUNT * 1e9


def in_cpp(folder: Path, program: Path, route: str) -> float:
    command = [program, route, CPP_COUNT, folder / "theirs.log"]
    cost = float(output_of(command, level="INFO", output=folder / "ours.log"))
    take_lines(folder, lines_of(route, CPP_COUNT))
    return cost


def main(folder: Path) -> None:
    spdlog = output_of([sys.executable, Path(__file__).parents[1] / "tools" / "spdlog-prefix"])
    program = build("bridges", folder, f"-isystem{spdlog.strip()}/include")
    run = functools.partial
    cost = medians({route: run(in_python, folder, route) for route in PYTHON_ROUTES})
    cost |= medians({route: run(in_python, folder, route) for route in PYTHON_ROUTES_OUT})
    cost |= medians({route: run(in_cpp, folder, program, route) for route in CPP_ROUTES})
    for source, target in (("logging", "1.5x"), ("loguru", ""), ("spdlog", "")):
        ours, theirs = cost.pop(f"{source} to ours"), cost.pop(f"{source} to file")
        result = f"{theirs / ours:.2f}x ({ours:.0f} against {theirs:.0f} ns)"
        row(f"{source} to ours, against its own file", result, target)
    for route, nanoseconds in cost.items():
        row(route, f"{nanoseconds:.0f} ns")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Python against its peers, each writing the same columns to a file that rotates if it can."""

import contextlib
import functools
import logging.handlers
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import loguru
import orjson
import picologging.handlers
import spydlog
import structlog
from harness import column_medians, medians, output_of, row, take_lines, writer_of

import pylog

ROTATE_SIZE = 10 << 20
ROTATE_COUNT = 9
# Each of these gives a logger, and has its lines in the file by the end of the block.
SetUp = Callable[[Path], contextlib.AbstractContextManager[Any]]


@contextlib.contextmanager
def ours(path: Path, format: str = "text") -> Iterator[Any]:
    with pylog.configure(level="INFO", output=path, format=format):
        yield pylog.get_logger("OPS", "conv")


@contextlib.contextmanager
def with_loguru(path: Path) -> Iterator[Any]:
    columns = (
        "{time:YYYY-MM-DDTHH:mm:ss.SSSSSSZ}\t{level}\tOPS/conv\t{process.id}:{thread.id}\t{message}"
    )
    loguru.logger.remove()
    loguru.logger.add(path, level="INFO", format=columns, rotation=ROTATE_SIZE)
    yield loguru.logger
    loguru.logger.remove()


@contextlib.contextmanager
def with_logging(path: Path, library: Any = logging) -> Iterator[Any]:
    handler = library.handlers.RotatingFileHandler(str(path), "a", ROTATE_SIZE, ROTATE_COUNT)
    columns = "%(asctime)s\t%(levelname)s\t%(name)s\t%(process)d:%(thread)d\t%(message)s"
    handler.setFormatter(library.Formatter(columns))
    log = library.Logger("OPS/conv", library.INFO)
    log.addHandler(handler)
    yield log
    handler.close()


@contextlib.contextmanager
def with_spydlog(path: Path) -> Iterator[Any]:
    log = spydlog.rotating_logger_mt("OPS/conv", str(path), ROTATE_SIZE, ROTATE_COUNT)
    log.set_pattern("%Y-%m-%dT%H:%M:%S.%f%z\t%l\t%n\t%P:%t\t%v")
    yield log
    log.flush()
    spydlog.drop("OPS/conv")


@contextlib.contextmanager
def with_structlog(path: Path) -> Iterator[Any]:
    """As its page on performance advises."""
    with path.open("ab") as file:
        structlog.configure(
            cache_logger_on_first_use=True,
            wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
            processors=[
                structlog.processors.add_log_level,
                structlog.processors.TimeStamper(fmt="iso", utc=True),
                structlog.processors.JSONRenderer(serializer=orjson.dumps),
            ],
            logger_factory=structlog.BytesLoggerFactory(file),
        )
        yield structlog.get_logger().bind(component="OPS", sub="conv", pid=1234, tid=1234)


OURS_AS_JSON = functools.partial(ours, format="json")
PICOLOGGING = functools.partial(with_logging, library=picologging)
# A format, and its arguments as source code.
SHAPES = {
    "launch": ("launch {} n={} t={:.3f}", "name", "n", "t"),
    "constant": ("the queue is empty",),
    "integers": ("block {} of {} at offset {}", "n", "n", "n"),
    "floats": ("loss {} rate {}", "t", "third"),
    "padded": ("{:>12} {:#x}", "name", "n"),
    "non-ASCII": ("{} n={}", "non_ascii", "n"),
    "kilobyte": ("graph {}", "kilobyte"),
    "shape": ("{} of {}", "name", "shape"),
    "repr": ("{!r} of {}", "name", "shape"),
}
VALUES = {"name": "conv2d", "n": 12345, "t": 0.37, "third": 1 / 3, "shape": (1, 3, 224, 224)}
VALUES |= {"non_ascii": "συνέλιξη 卷积", "kilobyte": "x" * 1024}
PERCENTS = "log.info('launch %s n=%d t=%.3f', name, n, t)"
FIELDS = "log.info('launch', device='xpu:0', bytes=4096, rank=0, ok=True, ms=1.5)"
STOPPED = "log.debug('launch {}', name)"
EVENT = "with log.event('step') as event: event.step('forward')"

# The set-up, the statement, how often it runs, and the lines that it writes each time.
Case = tuple[SetUp, str, int, int]
OTHER_CASES: dict[str, Case] = {
    "launch, picologging": (PICOLOGGING, PERCENTS, 20_000, 1),
    "launch, logging": (with_logging, PERCENTS, 20_000, 1),
    "json with five fields": (OURS_AS_JSON, FIELDS, 400_000, 1),
    "json, structlog": (with_structlog, FIELDS, 40_000, 1),
    "stopped by level": (ours, STOPPED, 5_000_000, 0),
    "stopped, picologging": (PICOLOGGING, STOPPED, 5_000_000, 0),
    "with log.event and one step": (ours, EVENT, 100_000, 3),
}


def cases_for(shape: str) -> dict[str, Case]:
    format, *arguments = SHAPES[shape]
    call = f"log.info({', '.join([repr(format), *arguments])})"
    f_string = format.replace("{", "{%s") % tuple(arguments)
    count = 80_000 if shape == "kilobyte" else 400_000
    return {
        "pylog": (ours, call, count, 1),
        "spydlog": (with_spydlog, f"log.info(f{f_string!r})", count // 4, 1),
        "loguru": (with_loguru, call, 10_000, 1),
    }


def writers_seconds(path: Path) -> float:
    writer = writer_of(path)
    return int((writer / "schedstat").read_text().split()[0]) / 1e9 if writer else 0


def cost(folder: Path, set_up: SetUp, statement: str, count: int, lines: int) -> list[float]:
    """The nanoseconds that a statement takes, flush included, and those of CPU."""
    path = folder / "run.log"
    with set_up(path) as log:
        cpu = -writers_seconds(path) - time.process_time()
        start = time.perf_counter()
        timeit.timeit(statement, globals=VALUES | {"log": log}, number=count)
        pylog.flush()  # the peers' last buffer is left out, in their favour
        seconds = time.perf_counter() - start
        cpu += time.process_time() + writers_seconds(path)
    for rotated in folder.glob("run.log.*"):
        rotated.rename(f"{rotated}.log")
    take_lines(folder, count * lines)
    return [seconds / count * 1e9, cpu / count * 1e9]


def import_milliseconds(module: str, cache: Path) -> float:
    """With bytecode cached, as it is for an installed package."""
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return (
        float(output_of([sys.executable, "-E", "-X", f"pycache_prefix={cache}", "-c", code])) * 1e3
    )


def compare(folder: Path, cases: dict[str, Case]) -> dict[str, list[float]]:
    return column_medians({it: functools.partial(cost, folder, *cases[it]) for it in cases})


def compare_shapes(folder: Path) -> None:
    row("", "ratios: nanoseconds (of CPU)", "target")
    ratios = []
    for shape in SHAPES:
        costs = compare(folder, cases_for(shape))
        own, *peers = (wall for wall, _ in costs.values())
        ratios.append([peer / own for peer in peers])
        each = ", ".join(f"{it} {wall:.0f} ({cpu:.0f})" for it, (wall, cpu) in costs.items())
        row(shape, "{:.1f}x, {:.0f}x: ".format(*ratios[-1]) + each)
    means = map(statistics.geometric_mean, zip(*ratios, strict=True))
    row("geometric mean", "{:.1f}x spydlog, {:.0f}x loguru".format(*means), "3x, 60x")


def main(folder: Path) -> None:
    compare_shapes(folder)
    costs = compare(folder, OTHER_CASES)
    for name, (nanoseconds, cpu) in costs.items():
        row(name, f"{nanoseconds:.0f} ns ({cpu:.0f} of CPU)")
    for case, peer, target in (
        ("json with five fields", "json, structlog", "12x"),
        ("stopped by level", "stopped, picologging", "1x"),
    ):
        row(f"against {peer}", f"{costs[peer][0] / costs[case][0]:.1f}x", target)
    imports = {it: functools.partial(import_milliseconds, it, folder) for it in ("pylog", "loguru")}
    own, theirs = medians(imports).values()
    row(
        "import, against loguru", f"{own / theirs:.2f}x ({own:.1f} against {theirs:.1f} ms)", "0.2x"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Python against its peers, each writing the same columns to a file that rotates if it can."""

import contextlib
import functools
import logging.handlers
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
BRACES = "log.info('launch {} n={} t={:.3f}', name, n, t)"
PERCENTS = "log.info('launch %s n=%d t=%.3f', name, n, t)"
F_STRING = "log.info(f'launch {name} n={n} t={t:.3f}')"
PADDED = "log.info('{:>12} {!r}', name, name)"
FIELDS = "log.info('launch', device='xpu:0', bytes=4096, rank=0, ok=True, ms=1.5)"
STOPPED = "log.debug('launch {}', name)"
EVENT = "with log.event('step') as event: event.step('forward')"

# The set-up, the statement, how often it runs, and the lines that it writes each time.
CASES: dict[str, tuple[SetUp, str, int, int]] = {
    "line": (ours, BRACES, 600_000, 1),
    "spydlog": (with_spydlog, F_STRING, 200_000, 1),
    "loguru": (with_loguru, BRACES, 20_000, 1),
    "picologging": (PICOLOGGING, PERCENTS, 20_000, 1),
    "logging": (with_logging, PERCENTS, 20_000, 1),
    "line through str.format": (ours, PADDED, 400_000, 1),
    "loguru, the same format": (with_loguru, PADDED, 20_000, 1),
    "json with five fields": (OURS_AS_JSON, FIELDS, 400_000, 1),
    "structlog": (with_structlog, FIELDS, 40_000, 1),
    "stopped by level": (ours, STOPPED, 5_000_000, 0),
    "picologging, stopped": (PICOLOGGING, STOPPED, 5_000_000, 0),
    "with log.event and one step": (ours, EVENT, 100_000, 3),
}
RATIOS = (
    ("line", "spydlog", "3x"),
    ("line", "loguru", "60x"),
    ("line through str.format", "loguru, the same format", ""),
    ("json with five fields", "structlog", "12x"),
    ("stopped by level", "picologging, stopped", "1x"),
)


def writers_seconds(path: Path) -> float:
    writer = writer_of(path)
    return int((writer / "schedstat").read_text().split()[0]) / 1e9 if writer else 0


def cost(folder: Path, set_up: SetUp, statement: str, count: int, lines: int) -> list[float]:
    """The nanoseconds that a statement takes, flush included, and those of CPU."""
    path = folder / "run.log"
    with set_up(path) as log:
        names = {"log": log, "name": "conv2d", "n": 12345, "t": 0.37}
        cpu = -writers_seconds(path) - time.process_time()
        start = time.perf_counter()
        timeit.timeit(statement, globals=names, number=count)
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
    return float(output_of([sys.executable, "-E", "-X", f"pycache_prefix={cache}", "-c", code])) * 1e3


def main(folder: Path) -> None:
    costs = column_medians({it: functools.partial(cost, folder, *CASES[it]) for it in CASES})
    for name, (nanoseconds, cpu) in costs.items():
        row(name, f"{nanoseconds:.0f} ns ({cpu:.0f} of CPU)")
    for case, peer, target in RATIOS:
        row(
            f"{case}, against {peer.partition(',')[0]}",
            f"{costs[peer][0] / costs[case][0]:.1f}x",
            target,
        )
    imports = {it: functools.partial(import_milliseconds, it, folder) for it in ("pylog", "loguru")}
    own, theirs = medians(imports).values()
    row(
        "import, against loguru", f"{own / theirs:.2f}x ({own:.1f} against {theirs:.1f} ms)", "0.2x"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

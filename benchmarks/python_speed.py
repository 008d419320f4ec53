"""Python against loguru and logging, each writing the same columns to a rotating file."""

import functools
import logging
import logging.handlers
import tempfile
import time
import timeit
from pathlib import Path

import loguru
from harness import medians, row, take_lines

import pylog

ROTATE_SIZE = 10 << 20
FIELDS = "device='xpu:0', bytes=4096, rank=0, ok=True, ms=1.5"


def nanoseconds(statement: str, log: object, count: int, flush: str = "pass") -> float:
    """Of one statement, with the final flush spread over all."""
    names = {"log": log, "pylog": pylog, "name": "conv2d", "n": 12345, "t": 0.37}
    seconds = timeit.timeit(statement, globals=names, number=count)
    start = time.perf_counter()
    exec(flush, names)
    return (seconds + time.perf_counter() - start) / count * 1e9


def ours(
    folder: Path, statement: str, lines: int, count: int = 400_000, format: str = "text"
) -> float:
    with pylog.configure(level="INFO", output=folder / "pylog.log", format=format):
        cost = nanoseconds(statement, pylog.get_logger("OPS", "conv"), count, "pylog.flush()")
    take_lines(folder, count * lines)
    return cost


def with_loguru(folder: Path, statement: str, lines: int, serialize: bool = False) -> float:
    count = 20_000
    columns = (
        "{time:YYYY-MM-DDTHH:mm:ss.SSSSSSZ}\t{level}\tOPS/conv\t{process.id}:{thread.id}\t{message}"
    )
    loguru.logger.remove()
    loguru.logger.add(
        folder / "loguru.log",
        level="INFO",
        format=columns,
        rotation=ROTATE_SIZE,
        serialize=serialize,
    )
    cost = nanoseconds(statement, loguru.logger, count, "log.remove()")
    take_lines(folder, count * lines)
    return cost


def with_logging(folder: Path, statement: str, lines: int) -> float:
    count = 20_000
    handler = logging.handlers.RotatingFileHandler(folder / "std.log", "a", ROTATE_SIZE, 9)
    columns = "%(asctime)s\t%(levelname)s\t%(name)s\t%(process)d:%(thread)d\t%(message)s"
    handler.setFormatter(logging.Formatter(columns))
    log = logging.getLogger("OPS/conv")
    log.setLevel(logging.INFO)
    log.handlers = [handler]
    cost = nanoseconds(statement, log, count, "log.handlers[0].close()")
    take_lines(folder, count * lines)
    return cost


def main(folder: Path) -> None:
    run = functools.partial
    line = "log.info('launch {} n={} t={:.3f}', name, n, t)"
    fields = f"log.info('launch', {FIELDS})"
    stopped = "log.debug('launch {}', name)"
    cost = medians(
        {
            "line": run(ours, folder, line, 1),
            "loguru line": run(with_loguru, folder, line, 1),
            "logging line": run(
                with_logging, folder, "log.info('launch %s n=%d t=%.3f', name, n, t)", 1
            ),
            "json": run(ours, folder, fields, 1, 300_000, "json"),
            "loguru json": run(with_loguru, folder, fields, 1, True),
            "stopped": run(ours, folder, stopped, 0),
            "loguru stopped": run(with_loguru, folder, stopped, 0),
            "padded": run(ours, folder, "log.info('{:>12} {!r}', name, name)", 1),
            "loguru padded": run(with_loguru, folder, "log.info('{:>12} {!r}', name, name)", 1),
            "event": run(
                ours, folder, "with log.event('step') as e: e.step('forward')", 3, 100_000
            ),
        }
    )
    for name, case, peer, target in (
        ("line, against loguru", "line", "loguru line", "40x"),
        ("line, against logging", "line", "logging line", ""),
        ("line through str.format, against loguru", "padded", "loguru padded", ""),
        ("json with five fields, against loguru", "json", "loguru json", ""),
        ("call stopped by level, against loguru", "stopped", "loguru stopped", ""),
    ):
        result = f"{cost[peer] / cost[case]:.0f}x ({cost[case]:.0f} against {cost[peer]:.0f} ns)"
        row(name, result, target)
    row("with log.event and one step", f"{cost['event']:.0f} ns")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

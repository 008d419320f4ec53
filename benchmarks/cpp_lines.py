"""C++ lines a second, against spdlog's and Quill's rotating loggers."""

import contextlib
import functools
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from cpp_loggers import LOGGERS, build_for_each
from harness import ROUNDS, column_medians, environment, row, take_lines

SHAPES = (
    *("launch", "constant", "integers", "floats", "strings"),
    *("padded", "non-ASCII", "kilobyte", "fields"),
)
NEVER_TUNED_FOR = ("path", "progress")
# Few enough that ten files of 10 MB still hold every line, so that they can be counted.
LINES = 640_000
LONG_LINES = 80_000
FEWER_LINES = 320_000


def describe(results: dict[str, list[float]]) -> str:
    return ", ".join(f"{it} {rate:.2f} ({cpu:.0f})" for it, (rate, cpu) in results.items())


class Race:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._programs = build_for_each("lines", folder)

    def run(
        self,
        logger: str,
        shape: str = "launch",
        threads: int = 1,
        processes: int = 1,
        mode: str = "file",
        **settings: str,
    ) -> tuple[float, float]:
        """Millions of lines a second, and nanoseconds of CPU a line."""
        usual = mode == "file" and not settings
        count = LONG_LINES if shape == "kilobyte" else LINES if usual else FEWER_LINES
        words = [mode, self._folder / "run.log", shape, count, threads, processes]
        command = list(map(str, [self._programs[logger], *words]))
        with (self._folder / "stderr.log").open("w") as stderr:
            printed = subprocess.check_output(command, env=environment(**settings), stderr=stderr)
        take_lines(self._folder, count)
        seconds, cpu_seconds = map(float, printed.split())
        return count / seconds / 1e6, cpu_seconds / count * 1e9

    def compare(
        self,
        title: str,
        target: str,
        loggers: Sequence[str] = LOGGERS[:2],
        rounds: int = ROUNDS,
        **how: object,
    ) -> float:
        """Our rate over the fastest peer's."""
        runs = {it: functools.partial(self.run, it, **how) for it in loggers}  # type: ignore[arg-type]
        results = column_medians(runs, rounds)
        ours, *peers = (rate for rate, _ in results.values())
        row(title, f"{ours / max(peers):.2f}x: {describe(results)}  ", target)
        return ours / max(peers)


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    spinners = [
        subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in os.sched_getaffinity(0)
    ]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def compare_shapes(race: Race, threads: int) -> None:
    def compare(shape: str) -> float:
        title = f"{shape}, {threads} thread(s)"
        return race.compare(title, "2x", LOGGERS, shape=shape, threads=threads)

    mean = statistics.geometric_mean(map(compare, SHAPES))
    row(f"geometric mean, {threads} thread(s)", f"{mean:.2f}x", "4x")
    for shape in NEVER_TUNED_FOR:
        compare(shape)


def compare_processes(race: Race) -> None:
    """Only spdlog's threads can share a file, as our processes do."""
    runs = {
        "logcore": functools.partial(race.run, "logcore", processes=8),
        "spdlog's 8 threads": functools.partial(race.run, "spdlog", threads=8),
        "its 8 processes, a file each": functools.partial(race.run, "spdlog", processes=8),
    }
    results = column_medians(runs)
    ours, *peers = (rate for rate, _ in results.values())
    ratios = ", ".join(f"{ours / peer:.2f}x" for peer in peers)
    row("8 processes", f"{ratios}: {describe(results)}  ", "3x")


def compare_formats(race: Race) -> None:
    for shape in "launch", "fields":
        runs = {
            it: functools.partial(race.run, "logcore", shape, format=it) for it in ("json", "text")
        }
        (json, _), (text, _) = column_medians(runs).values()
        row(f"json against text, {shape}", f"{json / text:.2f}x", "0.8x")


def main(folder: Path) -> None:
    race = Race(folder)
    row("", "ratio: millions of lines a second (ns of CPU a line)", "target")
    compare_shapes(race, 1)
    compare_shapes(race, 2)
    race.compare("8 threads", "3x", threads=8)
    compare_processes(race)
    with busy_cores():
        race.compare("busy cores, 1 thread", "3x")
        race.compare("busy cores, 2 threads", "3x", threads=2)
    race.compare("IPEX_LOG_SYNC=1; spdlog flushes each line", "1x", rounds=31, mode="sync")
    race.compare("the console, redirected to a file", "1x", mode="console")
    compare_formats(race)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

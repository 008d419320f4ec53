"""What the benchmarks share: clean environments, interleaved rounds, and a table."""

import contextlib
import math
import os
import random
import shlex
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROUNDS = 7
# No source of ours writes at this level, so a program runs as it does with logging off. But its
# journal and writer stay, whose start disturbs the next tenth of a second.
SILENT = "CRITICAL"


def environment(**settings: object) -> dict[str, str]:
    """`level="INFO"` becomes IPEX_LOG_LEVEL=INFO, and nothing else is set."""
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("IPEX_", "ITEX_"))}
    return clean | {f"IPEX_LOG_{name.upper()}": str(value) for name, value in settings.items()}


def output_of(command: Sequence[object], **settings: object) -> str:
    words = list(map(str, command))
    return subprocess.check_output(words, env=environment(**settings), text=True)


def build(name: str, folder: Path, *options: str) -> Path:
    flags = shlex.split(output_of([sys.executable, "-m", "pylog", "config", "--cflags", "--libs"]))
    source = Path(__file__).parent / "programs" / f"{name}.cpp"
    output_of(
        ["g++", "-std=c++17", "-O3", "-DNDEBUG", source, "-o", folder / name, *options, *flags]
    )
    return folder / name


def column_medians(
    runs: Mapping[str, Callable[[], Sequence[float]]], rounds: int = ROUNDS
) -> dict[str, list[float]]:
    """Each runs once a round, so that a busy moment of the machine falls on all alike."""
    results = [{name: run() for name, run in runs.items()} for _ in range(rounds)]
    by_name = {name: zip(*(result[name] for result in results), strict=True) for name in runs}
    return {name: list(map(statistics.median, columns)) for name, columns in by_name.items()}


def medians(runs: Mapping[str, Callable[[], float]], rounds: int = ROUNDS) -> dict[str, float]:
    """As `column_medians`, for runs that give one figure."""

    def listed(run: Callable[[], float]) -> Callable[[], list[float]]:
        return lambda: [run()]

    columns = column_medians({name: listed(run) for name, run in runs.items()}, rounds)
    return {name: figures[0] for name, figures in columns.items()}


def in_turns(runs: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    """Each runs once a round, in a seeded order, so that none always follows the same other."""
    figures: dict[str, list[float]] = {name: [] for name in runs}
    for seed in range(rounds):
        for name in random.Random(seed).sample([*runs], len(runs)):
            figures[name].append(runs[name]())
    return figures


def paired_ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
    """Of figures that were taken in turns: the median ratio, and its 95% confidence interval."""
    ratios = sorted(a / b for a, b in zip(ours, theirs, strict=True))
    outside = max(0, int(len(ratios) / 2 - math.sqrt(len(ratios))))  # two standard errors, in ranks
    return f"{statistics.median(ratios):.3f}x ({ratios[outside]:.3f} to {ratios[-1 - outside]:.3f})"


def take_lines(folder: Path, expected: int) -> None:
    """Checks that the logs here hold `expected` lines besides the settings, and deletes them."""
    count = 0
    for path in folder.glob("*.log"):
        text = path.read_bytes()
        count += (
            text.count(b"\n")
            - text.count(b"\tRUNTIME/settings\t")
            - text.count(b'"sub":"settings"')
        )
        path.unlink()
    if count != expected:
        raise SystemExit(f"{count} lines were written, not {expected}")


def writer_of(log: Path) -> Path | None:
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if b"logcore-writer\0" + bytes(log) in (process / "cmdline").read_bytes():
                return process
    return None


def row(measure: str, result: str, target: str = "") -> None:
    print(f"{measure:<44}{result:<52}{target}".rstrip(), flush=True)

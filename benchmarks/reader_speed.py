"""The reading commands beside a bare DuckDB scan, lnav and torch.profiler, on a real log.

`--large` adds a log of ten times the size, made of links to the same file.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import environment, output_of, row

PYLOG = [sys.executable, "-m", "pylog"]
ROUNDS = 3
SCRATCH = "scratch"  # what a command writes in this folder is removed before the next
GIGABYTE_STEPS = 21_500
PROFILED_STEPS = 500
# Words can be searched for before a line is parsed. The last pattern has none.
PATTERNS = ["aten::sum", "(?i)aten::su[mb]|unfinished", "[s][u][m]"]

TRAINING = """
import sys, time, torch
torch.set_num_threads(1)
layers = [layer for _ in range(12) for layer in (torch.nn.Linear(8, 8), torch.nn.ReLU())]
model = torch.nn.Sequential(*layers)
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
def train():
    for _ in range(int(sys.argv[1])):
        model(torch.ones(2, 8)).sum().backward()
        optimizer.step()
        optimizer.zero_grad()
"""
PROFILING = """
with torch.profiler.profile(record_shapes=True) as profile:
    train()
start = time.perf_counter()
averages = profile.key_averages()
print(time.perf_counter() - start, sum(entry.count for entry in averages))
"""
READ_CSV = """read_csv('{sys.argv[1]}/*.log', delim = '\t', quote = '', escape = '', header = false,
                  auto_detect = false, null_padding = true, ignore_errors = true,
                  strict_mode = false, max_line_size = 17000000,
                  columns = {dict.fromkeys("abcdef", "VARCHAR")})"""
SCAN = f"""
import duckdb, sys
duckdb.sql(f'''
    SELECT max(epoch_us(a::TIMESTAMPTZ)), sum((f->>'dur_us')::DOUBLE)
    FROM {READ_CSV}''').fetchall()
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(command: list[str], folder: Path) -> Cost:
    shutil.rmtree(folder / SCRATCH, ignore_errors=True)
    start = time.perf_counter()
    home = {"HOME": str(folder)}  # for lnav's settings
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, env=environment() | home
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def side_by_side(commands: dict[str, list[str]], folder: Path, rounds: int) -> list[float]:
    """Prints the medians of interleaved runs, and returns those of the time."""
    runs = [[cost_of(command, folder) for command in commands.values()] for _ in range(rounds)]
    seconds = []
    for name, costs in zip(commands, zip(*runs, strict=True), strict=True):
        median = Cost(*map(statistics.median, zip(*costs, strict=True)))
        row(f"  {name}", "{:.2f} s, {:.2f} s of CPU, {:.0f} MB".format(*median))
        seconds.append(median.seconds)
    return seconds


def logged(folder: Path, steps: int, **settings: str) -> Path:
    command = [sys.executable, "-c", TRAINING + "train()", steps]
    output_of(command, output=folder / "ipex.log", split_size="2GB", **settings)
    return folder


def tenfold(logs: Path, folder: Path) -> Path:
    folder.mkdir()
    for number in range(1, 11):
        (folder / f"ipex.{number:05}.log").hardlink_to(logs / "ipex.log")
    return folder


def reading(logs: Path, rounds: int) -> None:
    print(f"{sum(piece.stat().st_size for piece in logs.glob('*.log')) / 1e9:.2f} GB at INFO")
    commands = {
        "DuckDB scan": [sys.executable, "-c", SCAN, str(logs)],
        "stats": [*PYLOG, "stats", str(logs)],
        "cat --level WARN": [*PYLOG, "cat", "--level", "WARN", str(logs)],
    }
    scan, stats, _ = side_by_side(commands, logs.parent, rounds)
    row("  stats against the scan", f"{stats / scan:.1f}x the time", "at most 3x")
    side_by_side({"tail -n 20": [*PYLOG, "tail", "-n", "20", str(logs)]}, logs.parent, 9)


def against_lnav(piece: Path) -> None:
    if shutil.which("lnav") is None:
        print("lnav is not installed, so cat is not compared with it")
        return
    for pattern in PATTERNS:
        print(f"The same, filtered for {pattern}")
        commands = {
            "lnav -n": ["lnav", "-n", "-c", f":filter-in {pattern}", str(piece)],
            "cat --grep": [*PYLOG, "cat", "--grep", pattern, str(piece)],
        }
        if pattern == PATTERNS[0]:  # lnav has no quicker way to do these
            for option, value in ("--level", "WARN"), ("--slower-than", "1ms"):
                commands[f"cat {option} {value}"] = [*PYLOG, "cat", option, value, str(piece)]
        lnav, *cats = side_by_side(commands, piece.parents[1], ROUNDS)
        ratios = ", ".join(f"{lnav / cat:.1f}x" for cat in cats)
        row("  cat against lnav", f"{ratios} as fast", "at least 2x")


def against_the_profiler(folder: Path) -> None:
    printed = output_of([sys.executable, "-c", TRAINING + PROFILING, PROFILED_STEPS])
    averaging, operators = map(float, printed.split())
    print(f"{operators:,.0f} operators at DEBUG")
    row("  key_averages", f"{averaging:.2f} s")
    logs = logged(folder / "debug", PROFILED_STEPS, level="DEBUG", component="OPS")
    (stats,) = side_by_side({"stats": [*PYLOG, "stats", str(logs)]}, folder, ROUNDS)
    row("  stats against key_averages", f"{averaging / stats:.1f}x as fast", "at least 10x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    large = parser.parse_args().large
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        logs = logged(folder / "info", GIGABYTE_STEPS, level="INFO")
        reading(logs, ROUNDS)
        against_lnav(logs / "ipex.log")
        against_the_profiler(folder)
        if large:
            reading(tenfold(logs, folder / "large"), 1)


if __name__ == "__main__":
    main()

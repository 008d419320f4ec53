"""C++ against spdlog's rotating logger, and what single calls cost."""

import functools
import statistics
import tempfile
from pathlib import Path

import tokenspeed_spdlog  # type: ignore[import-untyped]
from harness import build, medians, output_of, row, take_lines

# Few enough that ten files of 10 MB still hold every line, so that they can be counted.
SHAPES = {
    "launch": 900_000,
    "constant": 900_000,
    "integers": 800_000,
    "floats": 800_000,
    "padded": 900_000,
    "non-ASCII": 900_000,
    "kilobyte": 80_000,
}


def compare_lines(folder: Path) -> None:
    program = build("lines", folder, f"-I{Path(tokenspeed_spdlog.cmake_prefix_path()) / 'include'}")

    def rate(logger: str, shape: str, threads: int) -> float:
        count = SHAPES[shape]
        command = [program, logger, shape, threads, count, folder / "run.log"]
        seconds = float(output_of(command, level="INFO" if logger == "logcore" else "OFF"))
        take_lines(folder, count)
        return count / seconds / 1e6

    for threads in (1, 2):
        ratios = []
        for shape in SHAPES:
            runs = {it: functools.partial(rate, it, shape, threads) for it in ("logcore", "spdlog")}
            ours, peer = medians(runs).values()
            ratios.append(ours / peer)
            result = f"{ours / peer:.1f}x ({ours:.1f} against {peer:.1f} M lines/s)"
            row(f"{shape}, {threads} thread(s)", result, "3x" if shape == "launch" else "")
        row(f"geometric mean, {threads} thread(s)", f"{statistics.geometric_mean(ratios):.1f}x")


def time_calls(folder: Path) -> None:
    program = build("calls", folder)

    def cost(kind: str, count: int, **settings: object) -> float:
        return float(output_of([program, kind, count], output=folder / "calls.log", **settings))

    stopped = 500_000_000
    cases = {
        "call, logging off": (lambda: cost("line", stopped), "1 ns"),
        "call, stopped by level": (lambda: cost("line", stopped, level="WARN"), "1 ns"),
        "call, stopped by component": (lambda: cost("line", stopped, level=2, component="APP"), ""),
        "noting an operator at WARN": (lambda: cost("name", 10_000_000, level="WARN"), "25 ns"),
        "the same, encoding its inputs": (lambda: cost("scope", 10_000_000, level="WARN"), "25 ns"),
        "line": (lambda: cost("line", 1_000_000, level="INFO"), ""),
        "line as json": (lambda: cost("line", 1_000_000, level="INFO", format="json"), ""),
        "line with IPEX_LOG_SYNC=1": (lambda: cost("line", 50_000, level="INFO", sync=1), ""),
        "operator at INFO": (lambda: cost("scope", 1_000_000, level="INFO"), ""),
        "three-step event": (lambda: cost("event", 300_000, level="INFO"), ""),
    }
    for name, nanoseconds in medians({name: run for name, (run, _) in cases.items()}).items():
        row(name, f"{nanoseconds:.2f} ns", cases[name][1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare_lines(Path(scratch))
        time_calls(Path(scratch))

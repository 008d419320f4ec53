"""What one C++ call costs: when it runs, and when it is compiled."""

import functools
import os
import tempfile
from pathlib import Path

from cpp_loggers import build_for_each, compiler
from harness import build, column_medians, in_turns, medians, output_of, paired_ratio, row

CALL_SITES = 200


def compare_latency(folder: Path) -> None:
    def run(program: Path) -> list[float]:
        printed = output_of([program, folder / "latency.log"])
        for log in folder.glob("*.log"):
            log.unlink()
        return list(map(float, printed.split()))

    programs = build_for_each("latency", folder)
    results = column_medians({it: functools.partial(run, path) for it, path in programs.items()})
    measures = (
        ("call in bursts, p50", "spdlog", "0.4x"),
        ("call in bursts, p99.9", "spdlog", "0.1x"),
        ("call stopped by level", "quill", "1x; 2 ns"),
        ("call stopped by component", "quill", "1x; 2 ns"),
    )
    for index, (measure, peer, target) in enumerate(measures):
        each = ", ".join(f"{it} {figures[index]:.4g}" for it, figures in results.items())
        ratio = results["logcore"][index] / results[peer][index]
        row(measure, f"{ratio:.2f}x {peer}'s: {each} ns  ", target)


def time_calls(folder: Path) -> None:
    program = build("calls", folder)

    def cost(kind: str, count: int, **settings: object) -> float:
        return float(output_of([program, kind, count], output=folder / "calls.log", **settings))

    runs = {
        "call, logging off": lambda: cost("line", 500_000_000),
        "call stopped by sub-component": lambda: cost(
            "line", 500_000_000, level=2, component="OPS/dnnl"
        ),
        "noting an operator at WARN": lambda: cost("name", 10_000_000, level="WARN"),
        "the same, encoding its inputs": lambda: cost("scope", 10_000_000, level="WARN"),
        "operator at INFO": lambda: cost("scope", 1_000_000, level="INFO"),
        "line": lambda: cost("line", 1_000_000, level="INFO"),
        "three-step event": lambda: cost("event", 300_000, level="INFO"),
        "the same, over a million uses of its id": lambda: cost("event", 1_200_000, level=2),
        "the same, formatting only step 1": lambda: cost("plain-event", 300_000, level=2),
    }
    for name, nanoseconds in medians(runs).items():
        row(name, f"{nanoseconds:.2f} ns")
    times = in_turns({name: runs[name] for name in ("three-step event", "line")}, rounds=61)
    row("three-step event, in lines", paired_ratio(*times.values()), "4x")


def compare_compiling(folder: Path) -> None:
    kinds = ("count", "ratio", "name", "name.c_str()", "count > 0")
    source = folder / "sites.cpp"
    with source.open("w") as file:
        for site in range(CALL_SITES):
            given = [kinds[site // len(kinds) ** place % len(kinds)] for place in range(site % 4)]
            call = ", ".join([f'"site {site}{" {}" * len(given)}"', *given])
            parameters = "long count, double ratio, const std::string& name"
            print(f"void site{site}({parameters}) {{ LOG({call}); }}", file=file)

    def compile_with(logger: str) -> tuple[float, float]:
        before = os.times()
        output_of([*compiler(logger), "-c", source, "-o", folder / "sites.o"])
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        return seconds, (folder / "sites.o").stat().st_size / 1024

    runs = {it: functools.partial(compile_with, it) for it in ("logcore", "spdlog")}
    ours, peer = column_medians(runs, rounds=3).values()
    for index, (measure, unit) in enumerate((("compile time", "s"), ("object size", "KiB"))):
        result = (
            f"{ours[index] / peer[index]:.2f}x ({ours[index]:.1f} against {peer[index]:.1f} {unit})"
        )
        row(f"{CALL_SITES} call sites, {measure}", result, "1x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare_latency(Path(scratch))
        time_calls(Path(scratch))
        compare_compiling(Path(scratch))

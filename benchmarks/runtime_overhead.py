"""What logging to a file costs the operator runtime, as ratios to logging off in the same run."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import pylog
from pylog import xpu

sys.path.insert(0, str(Path(__file__).parents[1] / "samples"))
import resnet18

LEVELS = ("DISABLED", "WARN", "INFO", "DEBUG", "TRACE")
ROUNDS = 25


def seconds_per_call(work: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    xpu.synchronize()
    pylog.flush()
    return (time.perf_counter() - start) / calls


def compare_levels(name: str, work: Callable[[], object], calls: int) -> None:
    seconds_per_call(work, calls)  # builds the primitives and fills the cache
    times: dict[str, list[float]] = {level: [] for level in LEVELS}
    # The levels take turns, so that a drift in the machine's speed reaches them all alike.
    for _ in range(ROUNDS):
        for level in LEVELS:
            with pylog.configure(level=level):
                times[level].append(seconds_per_call(work, calls))

    print(f"\n{name}\n{'level':10}{'us a call':>10}{'ratio':>8}  quartiles")
    for level in LEVELS:
        ratios = [on / off for on, off in zip(times[level], times["DISABLED"], strict=True)]
        low, middle, high = statistics.quantiles(ratios)
        microseconds = statistics.median(times[level]) * 1e6
        print(f"{level:10}{microseconds:10.1f}{middle:8.3f}  {low:.3f} to {high:.3f}")


def main() -> None:
    model = resnet18.ResNet18(resnet18.load_weights())
    image = xpu.from_numpy(resnet18.seeded_image(0))
    tiny = xpu.from_numpy(np.ones(4, np.float32))
    print(f"Logging to a file on {xpu.get_device_name().strip()}; medians of {ROUNDS} rounds")
    with tempfile.TemporaryDirectory() as folder, pylog.configure(output=f"{folder}/ipex.log"):
        compare_levels("ResNet-18, one image", lambda: model(image), calls=8)
        compare_levels("relu of 4 elements", lambda: xpu.relu(tiny), calls=2000)


if __name__ == "__main__":
    main()

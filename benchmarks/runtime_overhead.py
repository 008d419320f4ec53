"""The operator runtime beside direct oneDNN calls and eager PyTorch, and what logging costs it."""

import functools
import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from harness import SILENT, build, in_turns, medians, output_of, paired_ratio, row
from torch.nn import functional

import pylog
from pylog import xpu

sys.path.insert(0, str(Path(__file__).parents[1] / "samples"))
import resnet18


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
    times = f"{statistics.median(ours):.1f} / {statistics.median(theirs):.1f} us"
    return f"{paired_ratio(ours, theirs)}  {times}"


def compare_with_direct_calls(folder: Path) -> None:
    print("\nLogging off, against the direct oneDNN call")
    flags = shlex.split(output_of([sys.executable, "-m", "xpurt", "--cflags", "--libs", "--sycl"]))
    for line in output_of([build("direct_onednn", folder, *flags)]).splitlines():
        name, *columns = line.split("\t")
        times = [float(column) for column in columns]
        row(name, ratio(times[::2], times[1::2]), "at most 1.1x")


def microseconds_a_call(work: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    xpu.synchronize()
    pylog.flush()
    return (time.perf_counter() - start) / calls * 1e6


def compare_levels(
    work: Callable[[], object], targets: Mapping[str, str], calls: int, rounds: int
) -> None:
    def at(level: str) -> float:
        with pylog.configure(level=level):
            microseconds_a_call(work, 1)
            return microseconds_a_call(work, calls)

    with pylog.configure(level=SILENT):
        times = in_turns({it: functools.partial(at, it) for it in (SILENT, *targets)}, rounds)
    for level, target in targets.items():
        row(level, ratio(times[level], times[SILENT]), target)


def eager_resnet18(weights: dict[str, torch.Tensor], x: torch.Tensor) -> torch.Tensor:
    def layer(x: torch.Tensor, conv: str, norm: str, stride: int = 1) -> torch.Tensor:
        kernel = weights[f"{conv}.weight"]
        x = functional.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        mean, variance = weights[f"{norm}.running_mean"], weights[f"{norm}.running_var"]
        return functional.batch_norm(
            x, mean, variance, weights[f"{norm}.weight"], weights[f"{norm}.bias"]
        )

    x = functional.max_pool2d(layer(x, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block in (f"layer{stage}.{index}" for stage in range(1, 5) for index in range(2)):
        stride = 2 if f"{block}.downsample.0.weight" in weights else 1
        y = layer(x, f"{block}.conv1", f"{block}.bn1", stride).relu()
        y = layer(y, f"{block}.conv2", f"{block}.bn2")
        if stride > 1:
            x = layer(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
        x = (x + y).relu()
    return functional.linear(x.mean((2, 3)), weights["fc.weight"], weights["fc.bias"])


def compare_with_pytorch(classify: Callable[[], resnet18.Array]) -> None:
    weights = {name: torch.from_numpy(array) for name, array in resnet18.load_weights().items()}
    image = torch.from_numpy(resnet18.seeded_image(0))

    def eager() -> resnet18.Array:
        with torch.inference_mode():
            return eager_resnet18(weights, image).numpy()

    def after_warming(work: Callable[[], object]) -> float:
        microseconds_a_call(work, 4)  # while the other library's threads stop spinning
        return microseconds_a_call(work, 8)

    np.testing.assert_allclose(classify(), eager(), rtol=0, atol=1e-3)
    print("\nResNet-18, one image, logging off")
    runs = {
        "runtime": lambda: after_warming(classify),
        "eager PyTorch": lambda: after_warming(eager),
    }
    for name, microseconds in medians(runs).items():
        row(name, f"{microseconds / 1000:.1f} ms")


def main() -> None:
    model = resnet18.ResNet18(resnet18.load_weights())
    image = resnet18.seeded_image(0)

    def classify() -> resnet18.Array:
        return model(xpu.from_numpy(image)).numpy()

    print(
        f"On {xpu.get_device_name().strip()}; medians of rounds taken in turns, with 95% intervals"
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        pylog.configure(level="DISABLED", output=f"{folder}/ipex.log"),
    ):
        compare_with_direct_calls(Path(folder))
        compare_with_pytorch(classify)
        print("\nResNet-18, one image, logging to a file, against no records")
        # Single rounds differ by more than the target, so it takes many to tell.
        compare_levels(classify, {"WARN": "", "INFO": "under 1.02x"}, calls=12, rounds=401)
        compare_levels(classify, {"DEBUG": "", "TRACE": ""}, calls=12, rounds=21)


if __name__ == "__main__":
    main()

"""The torch.compile backend beside eager PyTorch, and what logging to a file adds to it."""

import argparse
import functools
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from harness import SILENT, in_turns, paired_ratio, row
from transformers import AutoModel

import pylog
from pylog import xpu

sys.path.insert(0, str(Path(__file__).parents[1] / "samples"))
import compile_resnet18

Work = Callable[[], Any]


def seconds_per_call(work: Work, calls: int, level: str = "DISABLED", warm_ups: int = 1) -> float:
    with pylog.configure(level=level):
        for _ in range(warm_ups):
            work()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        pylog.flush()
        return (time.perf_counter() - start) / calls


def share_in_partitions(work: Work, calls: int, log: Path) -> float:
    """The `dur_us` of the OPS/dnnl records, over that of the whole calls."""
    with pylog.configure(level="INFO", output=str(log), format="json"):
        work()
        with pylog.get_logger().event("calls"):
            for _ in range(calls):
                work()
        pylog.flush()
    records = [json.loads(line) for line in log.read_text().splitlines()]
    first, last = (i for i, record in enumerate(records) if "event" in record["fields"])
    inside = [r for r in records[first:last] if (r["component"], r["sub"]) == ("OPS", "dnnl")]
    return float(sum(r["fields"]["dur_us"] for r in inside) / records[last]["fields"]["dur_us"])


def compare(name: str, model: Work, calls: int, rounds: int, folder: Path) -> None:
    compiled = torch.compile(model, backend="pylog")
    start = time.perf_counter()
    result = compiled()
    first_call = time.perf_counter() - start
    # While they warm up, the other library's threads stop spinning.
    libraries = {
        "eager": lambda: seconds_per_call(model, calls, warm_ups=calls),
        "ours": lambda: seconds_per_call(compiled, calls, warm_ups=calls),
    }
    levels = {
        it: functools.partial(seconds_per_call, compiled, calls, it) for it in (SILENT, "INFO")
    }
    times = in_turns(libraries, 21)
    with pylog.configure(level=SILENT):
        times |= in_turns(levels, rounds)
    share = share_in_partitions(compiled, calls * 10, folder / f"share{calls}.log")

    print(f"\n{name}")
    row("first call", f"{first_call:.1f} s")
    row("largest difference from eager", f"{(result - model()).abs().max():.1e}", "at most 1e-3")
    row("eager PyTorch", f"{statistics.median(times['eager']) * 1e3:.2f} ms")
    row("the backend", f"{statistics.median(times['ours']) * 1e3:.2f} ms")
    row("the backend over eager", paired_ratio(times["ours"], times["eager"]))
    row("at INFO over no records", paired_ratio(times["INFO"], times[SILENT]), "under 1.02")
    row("time in oneDNN partitions", f"{share:.1%}", "over 90%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=400)
    rounds = parser.parse_args().rounds
    torch.manual_seed(0)
    resnet, image = compile_resnet18.pretrained(), torch.randn(1, 3, 224, 224)
    bert = AutoModel.from_pretrained("google-bert/bert-base-uncased")
    tokens = torch.randint(1000, 30000, (1, 128))
    print(f"{xpu.get_device_name().strip()}, {torch.get_num_threads()} threads, {rounds} rounds")
    with (
        tempfile.TemporaryDirectory() as folder,
        pylog.configure(output=f"{folder}/ipex.log"),
        torch.inference_mode(),
    ):
        compare("ResNet-18, one image", lambda: resnet(image), 12, rounds, Path(folder))
        compare("BERT-base, 128 tokens", lambda: bert(tokens)[0], 2, rounds // 4, Path(folder))


if __name__ == "__main__":
    main()

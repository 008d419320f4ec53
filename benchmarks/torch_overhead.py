"""What logging costs PyTorch, beside what torch.profiler costs it in the same run."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import torch
from harness import environment
from torch.profiler import ProfilerActivity, profile

import pylog

LEVELS = ("WARN", "INFO", "DEBUG")
ROUNDS = 15
Work = Callable[[], object]


def seconds(work: Work, calls: int) -> float:
    """For one call, until its records are in the file."""
    start = time.perf_counter()
    for _ in range(calls):
        work()
    pylog.flush()
    return (time.perf_counter() - start) / calls


def one_round(work: Work, calls: int) -> dict[str, float]:
    times = {"off": seconds(work, calls)}
    for level in LEVELS:
        with pylog.configure(level=level):
            seconds(work, 2 * calls)  # a new journal's first lap pays for its pages
            times[level] = seconds(work, calls)
    # Shapes and memory, since the log has those too.
    with profile(activities=[ProfilerActivity.CPU], record_shapes=True, profile_memory=True):
        times["profiler, running"] = seconds(work, calls)
        stopping = time.perf_counter()
    times["profiler, with stop"] = (
        times["profiler, running"] + (time.perf_counter() - stopping) / calls
    )
    return times


def compare(name: str, work: Work, calls: int) -> None:
    one_round(work, calls)
    # The set-ups take turns, so that a drift in the machine's speed reaches them all alike.
    rounds = [one_round(work, calls) for _ in range(ROUNDS)]
    added = {key: statistics.median(r[key] - r["off"] for r in rounds) for key in rounds[0]}
    print(f"\n{name}: {statistics.median(r['off'] for r in rounds) * 1e6:.2f} us with logging off")
    print(f"{'':22}{'us added':>10}{'/ running':>11}{'/ with stop':>13}")
    for key, cost in list(added.items())[1:]:
        running, stopped = cost / added["profiler, running"], cost / added["profiler, with stop"]
        print(f"{key:22}{cost * 1e6:10.2f}{running:11.2f}{stopped:13.3f}")


def tiny_add() -> Work:
    a, b = torch.ones(4), torch.ones(4)
    return lambda: a + b


def training_step() -> Work:
    layer = torch.nn.TransformerEncoderLayer(32, 4, 64, dropout=0.0, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4)
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(2, 16, 32)

    def step() -> None:
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()

    return step


def time_on_request(requests: Connection, was_on: bool) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    work = tiny_add()
    with pylog.configure(level="INFO" if was_on else "DISABLED"):
        work()
    while calls := requests.recv():
        requests.send(seconds(work, calls))


def cost_once_switched_off() -> None:
    """The worst case of off, against a process that never had the hook. Call it first."""
    ratios = []
    for _ in range(5):
        pipes = [multiprocessing.Pipe() for _ in range(2)]
        for was_on, (_, theirs) in zip((False, True), pipes, strict=True):
            fork = multiprocessing.get_context("fork")
            fork.Process(target=time_on_request, args=(theirs, was_on), daemon=True).start()
        for _ in range(200):
            times = []
            for ours, _ in pipes:
                ours.send(2000)
                times.append(ours.recv())
            ratios.append(times[1] / times[0])
        for ours, _ in pipes:
            ours.send(0)
    print(f"a+b with logging off again, against never on: {statistics.median(ratios):.3f}")


def import_cost() -> None:
    """The entry point, called as `import torch` calls it, in new processes with logging off."""
    variables = environment() | {"TORCH_DEVICE_BACKEND_AUTOLOAD": "0"}
    code = (
        "import time, torch\n"
        "from importlib.metadata import entry_points\n"
        "entry = entry_points(group='torch.backends')['pylog']\n"
        "start = time.perf_counter(); entry.load()(); print(time.perf_counter() - start)"
    )
    command = [sys.executable, "-c", code]
    times = [float(subprocess.check_output(command, env=variables)) for _ in range(7)]
    print(f"added to `import torch` with logging off: {statistics.median(times) * 1e3:.1f} ms")


def memory_growth() -> None:
    def resident_mb() -> float:
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * resource.getpagesize() / 2**20

    work = tiny_add()
    with pylog.configure(level="INFO"):
        seconds(work, 100_000)  # touches the whole journal
        before = resident_mb()
        seconds(work, 10_000_000)
        print(f"resident memory over 10M operators at INFO: {resident_mb() - before:+.2f} MB")


def main() -> None:
    torch.set_num_threads(1)  # The writer process needs a core too.
    with (
        tempfile.TemporaryDirectory() as folder,
        pylog.configure(level="DISABLED", output=Path(folder, "ipex.log")),
    ):
        cost_once_switched_off()
        import_cost()
        memory_growth()
        compare("a+b on 4 elements", tiny_add(), 100_000)
        compare("training step of a 4-layer transformer", training_step(), 8)


if __name__ == "__main__":
    main()

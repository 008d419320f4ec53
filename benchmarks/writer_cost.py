"""What the writer process costs, and how soon it acts."""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import environment, output_of, row, writer_of

ROUNDS = 30
IDLE_SECONDS = 10
# Logs one record for each line it reads, and answers with the time; `kill` logs 1,000 and dies.
PRODUCER = """
import os, sys, time, pylog
log = pylog.get_logger()
with log.event("job"):
    for line in sys.stdin:
        for n in range(1000 if line == "kill\\n" else 1): log.info("{} {}", line.strip(), n)
        print(time.monotonic(), flush=True)
        if line == "kill\\n": os.kill(os.getpid(), 9)
"""


@contextlib.contextmanager
def producer(log: Path) -> Iterator[Callable[[str], float]]:
    settings = environment(level="INFO", output=log)
    command = [sys.executable, "-c", PRODUCER]
    with subprocess.Popen(
        command, env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def send(word: str) -> float:
            assert process.stdin and process.stdout
            print(word, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        send("first")
        yield send


def milliseconds_until(condition: Callable[[], bool], start: float) -> float:
    while not condition():
        time.sleep(0.0002)
    return (time.monotonic() - start) * 1000


def spread(times: list[float]) -> str:
    return f"median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms"


def time_reactions(log: Path) -> None:
    shown, saved, gone = [], [], []
    for _ in range(ROUNDS):
        with producer(log) as send:
            shown.append(milliseconds_until(lambda: b"next 0" in log.read_bytes(), send("next")))
            killed = send("kill")
            saved.append(milliseconds_until(lambda: b"kill 999" in log.read_bytes(), killed))
            gone.append(
                milliseconds_until(
                    lambda: not any(log.parent.glob(".*")) and not writer_of(log), killed
                )
            )
        log.unlink()
    row("a record shows in the file", spread(shown), "50 ms")
    row("1,000 records are there after SIGKILL", spread(saved), "100 ms")
    row("writer and journal are gone", spread(gone), "1000 ms")


def time_switching_on(log: Path) -> None:
    code = (
        "import sys, time, pylog; log = pylog.get_logger(); start = time.perf_counter();"
        "pylog.configure(level='INFO', output=sys.argv[1]); log.info('x');"
        "print((time.perf_counter() - start) * 1000)"
    )
    times = [float(output_of([sys.executable, "-c", code, log])) for _ in range(ROUNDS)]
    row("switching logging on", spread(times), "20 ms")


def measure_idle_writer(log: Path) -> None:
    with producer(log) as send:
        for _ in range(100_000):  # so that it has been all round the ring
            send("warm")
        time.sleep(0.1)
        writer = writer_of(log)
        assert writer

        def cpu_seconds() -> float:
            return sum(int(p.read_text().split()[0]) for p in writer.glob("task/*/schedstat")) / 1e9

        before = cpu_seconds()
        time.sleep(IDLE_SECONDS)
        row(
            "idle writer, share of a core", f"{(cpu_seconds() - before) / IDLE_SECONDS:.3%}", "0.1%"
        )
        kilobytes = int((writer / "status").read_text().partition("VmRSS:")[2].split()[0])
        row("idle writer, resident memory", f"{kilobytes / 1024:.1f} MB", "16 MB")


if __name__ == "__main__":
    for measure in (time_reactions, time_switching_on, measure_idle_writer):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch) / "ipex.log")

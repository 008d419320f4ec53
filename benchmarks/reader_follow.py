"""How long after a call `pylog tail -f` prints its record, beside GNU `tail -F`."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import environment, row

RECORDS = 5000
PRODUCER = f"""
import sys, time, pylog
log = pylog.get_logger()
log.info("ready")
sys.stdin.read()
for _ in range({RECORDS}):
    log.info("at {{}}", time.monotonic())
    time.sleep(0.001)
log.info("done")
"""


def delays(follower: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "ipex.log")
        log.touch()
        settings = environment(level="INFO", output=log, split_size="64KB")
        producer = [sys.executable, "-c", PRODUCER]
        quiet = subprocess.DEVNULL
        found = []
        with (
            subprocess.Popen([*follower, log], stdout=subprocess.PIPE, stderr=quiet) as reader,
            subprocess.Popen(producer, stdin=subprocess.PIPE, env=settings) as writer,
        ):
            assert reader.stdout and writer.stdin
            for line in reader.stdout:
                message = line.split(b"\t")[4].strip()
                if message == b"ready":
                    writer.stdin.close()
                elif message.startswith(b"at "):
                    found.append(time.monotonic() - float(message[3:]))
                elif message == b"done":
                    reader.kill()
        return found


def main() -> None:
    print(f"{RECORDS} records, one a millisecond, in files of 64 KB")
    followers = {"pylog tail -f": [sys.executable, "-m", "pylog", "tail", "-f"]}
    for name, command in (followers | {"tail -F": ["tail", "-F"]}).items():
        found = delays(command)
        cuts = statistics.quantiles(found, n=100)
        row(
            f"  {name}",
            f"{len(found)} shown, p50 {cuts[49] * 1e3:.1f} ms, p99 {cuts[98] * 1e3:.1f} ms",
        )


if __name__ == "__main__":
    main()

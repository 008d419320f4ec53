"""Runs programs with nothing of the caller's logging settings, and looks at what they leave."""

import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

RANK_VARIABLES = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "HOROVOD_RANK", "SLURM_PROCID")
PRELUDE = """
import os, signal, sys, threading, time, pylog
log = pylog.get_logger()
def meet_the_test():
    print("ready", flush=True)
    sys.stdin.readline()
"""


def environment(env=None, **settings):
    """`level="INFO"` becomes IPEX_LOG_LEVEL=INFO; `env` holds other variables."""
    ours = ("IPEX_", "ITEX_", "NO_COLOR", "TORCH_DEVICE_BACKEND_AUTOLOAD", *RANK_VARIABLES)
    clean = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    named = {f"IPEX_LOG_{name.upper()}": str(value) for name, value in settings.items()}
    return clean | named | {name: str(value) for name, value in (env or {}).items()}


def python(code, *arguments):
    """The command that runs `code`, with `log` and the usual modules at hand."""
    return [sys.executable, "-c", PRELUDE + textwrap.dedent(code), *map(str, arguments)]


def start(command, cwd, env=None, popen=None, **settings):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        list(map(str, command)),
        cwd=cwd,
        env=environment(env, **settings),
        encoding="utf-8",
        errors="surrogateescape",
        **options | (popen or {}),
    )


def finish(process, status=0, timeout=120):
    """Waits for it, and asserts its exit status unless that is None."""
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        process.kill()
        raise
    assert status in (None, process.returncode), f"exit {process.returncode}\n{stderr}"
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(command, cwd, status=0, timeout=120, **options):
    return finish(start(command, cwd, **options), status, timeout)


def wait_until(condition, seconds=10):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.005)
    return result


def writers(folder):
    """The pids of the writer processes of the logs in this folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_bytes().split(b"\0")
        except OSError:
            continue
        if words[0].endswith(b"logcore-writer") and words[1].startswith(os.fsencode(f"{folder}/")):
            found.append(int(process.name))
    return found


def journals(folder):
    return sorted(Path(folder).glob(".*.journal"))


def warnings(stderr):
    return [line for line in stderr.splitlines() if line.startswith("ipex-log: ")]

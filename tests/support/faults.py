"""Ways to make the world fail around a program."""

import ctypes
import os
import signal
import struct
from pathlib import Path

from support import processes

PR_CAPBSET_DROP = 24
CAP_DAC_OVERRIDE = 1


def injected(program, folder, **faults):
    """The variables that preload programs/faults.cpp; `at=3` becomes FAULT_AT=3."""
    counter = folder / "calls"
    counter.write_bytes(bytes(16))
    library = program("faults", "-std=c++20", "-shared", "-fPIC", link=False)
    named = {f"FAULT_{name.upper().strip('_')}": value for name, value in faults.items()}
    sanitizer = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
    return {"LD_PRELOAD": library, "FAULT_COUNTER": counter, **named, **sanitizer}


def calls_made(folder):
    return struct.unpack("qq", (folder / "calls").read_bytes())[0]


def obey_permissions():
    """A preexec_fn. It makes root mind a folder's mode; others do so anyway."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return "X"


def stop(pid):
    os.kill(pid, signal.SIGSTOP)
    processes.wait_until(lambda: state_of(pid) == "T")


def kill(pid):
    """Returns once all its threads, and so its locks, are gone."""
    try:
        os.kill(pid, signal.SIGKILL)
        tasks = Path(f"/proc/{pid}/task")
        processes.wait_until(lambda: state_of(pid) in "ZX" and len(list(tasks.iterdir())) <= 1)
    except (ProcessLookupError, FileNotFoundError):
        return


def the_writer(folder):
    return processes.wait_until(lambda: len(found := processes.writers(folder)) == 1 and found[0])


def ready(process):
    assert process.stdout.readline() == "ready\n", process.stderr.read()
    return process


def go(process):
    process.stdin.write("\n")
    process.stdin.flush()


def orphan_the_journal(host, folder):
    """Kills a host with its writer. What it logs between its next two meetings is not drained."""
    ready(host)
    writer = the_writer(folder)
    stop(writer)
    go(host)
    ready(host)
    kill(writer)
    kill(host.pid)

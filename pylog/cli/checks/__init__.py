"""The checks of `pylog doctor`. What could crash or log runs in a process of its own."""

import os
import subprocess
import sys
import tempfile
from typing import NamedTuple

import pylog
from pylog._record import Record
from pylog.reader import ReadError

_PATIENCE_SECONDS = 300  # the PyTorch hook may have to be compiled


class Finding(NamedTuple):
    subject: str
    state: str
    fix: str | None = None  # only a problem has one


class Trial(NamedTuple):
    printed: str
    complaint: str  # empty if all went well
    records: list[Record]


def trial(code: str, folder: str | None = None) -> Trial:
    """Runs Python code that logs at INFO, with otherwise default settings, to a passing file."""
    with tempfile.TemporaryDirectory(prefix=".pylog-doctor-", dir=folder) as scratch:
        log = os.path.join(scratch, "trial.log")
        environment = {k: v for k, v in os.environ.items() if not k.startswith("IPEX_LOG_")}
        try:
            result = subprocess.run(
                [sys.executable, "-P", "-c", code],
                env=environment | {"IPEX_LOG_LEVEL": "INFO", "IPEX_LOG_OUTPUT": log},
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return Trial("", f"no answer in {_PATIENCE_SECONDS} s", [])
        try:
            records = list(pylog.read(log))
        except ReadError:
            records = []
    lines = result.stderr.splitlines()
    complaints = [
        line.removeprefix("ipex-log: ") for line in lines if line.startswith("ipex-log: ")
    ]
    if result.returncode != 0:
        complaints += lines[-1:] or [f"exit status {result.returncode}"]
    return Trial(result.stdout, "; ".join(complaints), records)

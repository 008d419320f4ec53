"""What is installed, and whether it works."""

import importlib.metadata
import importlib.util
import os
import platform
import subprocess
from collections.abc import Iterator

from pylog import _installation
from pylog.cli.checks import Finding, trial

_TORCH_TRIAL = "import torch; torch.ones(4) + 1"
_DEVICES_TRIAL = """
import pylog.cli.checks.devices
pylog.set_log_level("DISABLED")  # a problem of the hook's is not one of a driver
pylog.cli.checks.devices.describe()
"""
_RUNTIME_TRIAL = """
import numpy
from pylog import xpu
xpu.relu(xpu.from_numpy(numpy.ones(4, "float32")))
xpu.synchronize()
print(xpu.get_device_name())
"""


def _is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def versions() -> Iterator[Finding]:
    yield Finding("Python", f"{platform.python_version()} on {platform.platform()}")
    for name in "ipex-log", "duckdb", "torch", "ipex-log-runtime", "onednn":
        try:
            yield Finding(name, importlib.metadata.version(name))
        except importlib.metadata.PackageNotFoundError:
            yield Finding(name, "not installed")


def compiler() -> Iterator[Finding]:
    command = _installation.compiler()
    try:
        result = subprocess.run([*command, "--version"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        if _is_installed("torch"):
            fix = _installation.HOW_TO_GET_A_COMPILER
            yield Finding(command[0], "cannot be run, and the PyTorch hook needs it", fix)
        else:
            yield Finding(command[0], "cannot be run; only C++ callers and PyTorch need it")
    else:
        yield Finding(command[0], result.stdout.partition("\n")[0])


def torch_hook() -> Iterator[Finding]:
    if not _is_installed("torch"):
        yield Finding("hook", "not needed: torch is not installed")
        return
    result = trial(_TORCH_TRIAL)
    if any(record.message == "aten::add" for record in result.records):
        yield Finding("hook", "works: a trial operator was logged")
    elif result.complaint:
        yield Finding("hook", "a trial operator was not logged", result.complaint)
    elif os.environ.get("TORCH_DEVICE_BACKEND_AUTOLOAD", "1") != "1":
        yield Finding(
            "hook", "`import torch` does not load it", "unset TORCH_DEVICE_BACKEND_AUTOLOAD"
        )
    else:
        fix = "install ipex-log again, into the environment that has torch"
        yield Finding("hook", "`import torch` does not load it", fix)


def runtime() -> Iterator[Finding]:
    if not _is_installed("xpurt"):
        yield Finding("pylog.xpu", "not installed; only its operators need `pip install ./runtime`")
        return
    result = trial(_RUNTIME_TRIAL)
    if result.complaint:
        fix = "check ONEAPI_DEVICE_SELECTOR, or run `pip install --force-reinstall ./runtime`"
        yield Finding("pylog.xpu", result.complaint, fix)
    else:
        yield Finding("pylog.xpu", f"works: a trial operator ran on {result.printed.strip()}")


def devices() -> Iterator[Finding]:
    result = trial(_DEVICES_TRIAL)
    for line in result.printed.splitlines():
        kind, _, description = line.partition("\t")
        yield Finding(kind, description)
    if result.complaint:
        yield Finding("drivers", result.complaint, "install the device's driver again")
    elif not result.printed:
        yield Finding("accelerators", "OpenCL and PyTorch show none")

"""CUDA and XPU. Nothing here initialises a device, which would break a later fork."""

import functools
import os
from collections.abc import Callable
from pathlib import Path

import torch

from pylog.torch_hook import build
from pylog.torch_hook.problems import contained


def when_initialised(action: Callable[[str], None]) -> None:
    """Call `action` with "cuda" or "xpu" once the program has begun to use that kind of device."""
    for kind in ("cuda", "xpu"):
        module = getattr(torch, kind)
        if module._is_compiled():
            module._lazy_call(functools.partial(contained(kind)(action), kind))


def build_flags(kind: str) -> list[str]:
    """For cpp/accelerator.cpp."""
    own = ["-DPYLOG_XPU"] if kind == "xpu" else [f"-isystem{_cuda_headers()}"]
    return [*build.torch_flags(), *own, f"-lc10_{kind}"]


def _cuda_headers() -> Path:
    packages = build.TORCH.parent
    folders = [
        *sorted(packages.glob("nvidia/*/include")),
        packages / "triton/backends/nvidia/include",
        Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda", "include"),
    ]
    for folder in folders:
        if (folder / "cuda_runtime_api.h").exists() and (folder / "crt").is_dir():
            return folder
    raise build.BuildError("CUDA's headers were not found; install its toolkit and set CUDA_HOME")

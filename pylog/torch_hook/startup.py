"""RUNTIME: the start-up records."""

import os
import platform
import re
from pathlib import Path

import torch

from pylog._core import native

# Only these are ever logged: other variables may hold secrets.
VARIABLES = (
    "OMP_NUM_THREADS",
    "OMP_PROC_BIND",
    "OMP_PLACES",
    "MKL_NUM_THREADS",
    "KMP_AFFINITY",
    "KMP_BLOCKTIME",
    "GOMP_CPU_AFFINITY",
    "ATEN_CPU_CAPABILITY",
    "ONEDNN_MAX_CPU_ISA",
    "CUDA_VISIBLE_DEVICES",
    "CUDA_LAUNCH_BLOCKING",
    "ZE_AFFINITY_MASK",
    "ONEAPI_DEVICE_SELECTOR",
    "PYTORCH_ALLOC_CONF",
    "PYTORCH_CUDA_ALLOC_CONF",
    "TORCH_COMPILE_DISABLE",
    "GLOO_SOCKET_IFNAME",
    "NCCL_SOCKET_IFNAME",
)
LAUNCHER_VARIABLES = ("RANK", "LOCAL_RANK", "WORLD_SIZE")


def announce() -> None:
    """Describe the process. A record is written again only if it has changed."""
    versions = {
        "torch": str(torch.__version__),
        "python": platform.python_version(),
        "cuda": torch.version.cuda,
        "xpu": torch.version.xpu,
    }
    native.announce("torch", "versions", {name: v for name, v in versions.items() if v})
    cpu = {"device": "cpu", "name": _cpu_name(), "cores": len(os.sched_getaffinity(0))}
    native.announce("device", "cpu", cpu)
    threads = {"intra_op": torch.get_num_threads(), "inter_op": torch.get_num_interop_threads()}
    native.announce("torch", "threads", dict(threads))
    if place := _place_in_job():
        native.announce("torch", "distributed", place)
    if variables := {name: os.environ[name] for name in VARIABLES if name in os.environ}:
        native.announce("torch", "variables", dict(variables))


def announce_devices(kind: str) -> None:
    """Describe the initialised devices of "cuda" or "xpu"."""
    module = getattr(torch, kind)
    for index in range(module.device_count()):
        properties = module.get_device_properties(index)
        device = f"{kind}:{index}"
        fields = {"device": device, "name": properties.name, "memory": properties.total_memory}
        native.announce("device", device, fields)


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"^model name\s*: (.*)", info.read_text(), re.MULTILINE)
    return named[1] if named else platform.machine()


def _place_in_job() -> dict[str, object]:
    given = {name.lower(): os.environ.get(name, "") for name in LAUNCHER_VARIABLES}
    place: dict[str, object] = {name: int(v) for name, v in given.items() if v.isdecimal()}
    group = torch.distributed
    if group.is_available() and group.is_initialized():
        place |= {
            "rank": group.get_rank(),
            "world_size": group.get_world_size(),
            "backend": str(group.get_backend()),
        }
    return place

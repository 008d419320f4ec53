"""Prints a line for each device. It loads drivers, so it gets a process of its own."""

import contextlib
import ctypes
import importlib
import importlib.util
from collections.abc import Iterator
from typing import Any

# From OpenCL's cl.h.
_ALL_DEVICE_TYPES = 0xFFFFFFFF
_DEVICE_NAME = 0x102B
_DRIVER_VERSION = 0x102D
_DOUBLE_FP_CONFIG = 0x1032
_MOST_HANDLES = 64

Device = tuple[str, str, str, bool]  # how it is reached, name, driver, whether it has FP64


def describe() -> None:
    for source in _opencl_devices, _torch_devices:
        for kind, name, driver, has_fp64 in source():
            fp64 = "FP64" if has_fp64 else "no FP64 (use float32)"
            print(f"{kind}\t{name}, {driver}, {fp64}", flush=True)


def _opencl_devices() -> Iterator[Device]:
    with contextlib.suppress(ImportError):
        importlib.import_module("xpurt._native")  # brings OpenCL and Intel's CPU driver along
    try:
        opencl = ctypes.CDLL("libOpenCL.so.1")
    except OSError:
        return

    def info(device: ctypes.c_void_p, what: int) -> bytes:
        value = ctypes.create_string_buffer(1024)
        opencl.clGetDeviceInfo(device, what, ctypes.c_size_t(len(value)), value, None)
        return value.raw.rstrip(b"\0")

    for platform in _handles(opencl.clGetPlatformIDs):
        for device in _handles(opencl.clGetDeviceIDs, platform, ctypes.c_uint64(_ALL_DEVICE_TYPES)):
            name, driver = (info(device, what).decode() for what in (_DEVICE_NAME, _DRIVER_VERSION))
            yield "OpenCL", name.strip(), f"driver {driver}", bool(info(device, _DOUBLE_FP_CONFIG))


def _handles(function: Any, *arguments: object) -> list[ctypes.c_void_p]:
    handles = (ctypes.c_void_p * _MOST_HANDLES)()
    function(*arguments, _MOST_HANDLES, handles, None)
    return [ctypes.c_void_p(handle) for handle in handles if handle]


def _torch_devices() -> Iterator[Device]:
    if importlib.util.find_spec("torch") is None:
        return
    torch = importlib.import_module("torch")
    for index in range(torch.xpu.device_count()):
        found = torch.xpu.get_device_properties(index)
        yield f"xpu:{index}", found.name, f"driver {found.driver_version}", found.has_fp64
    for index in range(torch.cuda.device_count()):
        yield f"cuda:{index}", torch.cuda.get_device_name(index), f"CUDA {torch.version.cuda}", True

"""Tensors and operators on a SYCL device, and the log's getters and setters.

The getters and setters always work. The rest is in the separate package ipex-log-runtime, which is
loaded when one of its names is first used.
"""

import importlib
from typing import TYPE_CHECKING

from pylog._settings import (
    get_log_component,
    get_log_level,
    get_log_output_file_path,
    get_log_rotate_file_size,
    get_log_split_file_size,
    set_log_component,
    set_log_level,
    set_log_output_file_path,
    set_log_rotate_file_size,
    set_log_split_file_size,
)
from pylog.xpu import _runtime

__all__ = [
    "DeviceProperties",
    "FP32MathMode",
    "Stream",
    "Tensor",
    "abs",
    "add",
    "avg_pool2d",
    "batch_norm",
    "conv2d",
    "device_count",
    "empty_cache",
    "from_numpy",
    "get_device_name",
    "get_device_properties",
    "get_fp32_math_mode",
    "get_log_component",
    "get_log_level",
    "get_log_output_file_path",
    "get_log_rotate_file_size",
    "get_log_split_file_size",
    "get_memory_cap",
    "matmul",
    "max_pool2d",
    "memory_allocated",
    "memory_reserved",
    "relu",
    "set_fp32_math_mode",
    "set_log_component",
    "set_log_level",
    "set_log_output_file_path",
    "set_log_rotate_file_size",
    "set_log_split_file_size",
    "set_memory_cap",
    "softmax",
    "stream",
    "synchronize",
]


def __dir__() -> list[str]:
    # help() and inspect fetch every name listed here.
    return sorted({*globals(), *(__all__ if _runtime.has_runtime() else ())})


if TYPE_CHECKING:
    from xpurt._native import (
        DeviceProperties,
        FP32MathMode,
        Stream,
        Tensor,
        abs,
        add,
        avg_pool2d,
        batch_norm,
        conv2d,
        device_count,
        empty_cache,
        from_numpy,
        get_device_name,
        get_device_properties,
        get_fp32_math_mode,
        get_memory_cap,
        matmul,
        max_pool2d,
        memory_allocated,
        memory_reserved,
        relu,
        set_fp32_math_mode,
        set_memory_cap,
        softmax,
        stream,
        synchronize,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        _runtime.require_runtime(f"pylog.xpu.{name}")
        globals()[name] = getattr(importlib.import_module("xpurt._native"), name)
        return globals()[name]

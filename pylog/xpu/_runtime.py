"""Whether the operator runtime is installed, and what to say when it is not."""

import importlib.util


def has_runtime() -> bool:
    return importlib.util.find_spec("xpurt") is not None


def require_runtime(feature: str) -> None:
    if not has_runtime():
        raise ModuleNotFoundError(
            f"{feature} needs the operator runtime, ipex-log-runtime (x86-64, 2 GB). "
            "Install it from a clone of ipex-log with: pip install ./runtime",
            name="xpurt",
        )

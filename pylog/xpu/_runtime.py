"""What to say when the runtime is not installed."""


def runtime_is_needed(feature: str) -> str:
    return (
        f"{feature} needs the operator runtime, ipex-log-runtime (x86-64, 2 GB). "
        "Install it from a clone of ipex-log with: pip install ./runtime"
    )

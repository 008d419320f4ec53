"""The native module, and the calls that act on the whole log."""

try:
    import pylog._native as native
except ModuleNotFoundError as error:
    raise ImportError(
        "this is pylog's source folder, which has no compiled core: start Python in another "
        "folder, or install with `pip install -e .`"
    ) from error

__all__ = ["flush", "native", "stats"]


def flush() -> None:
    """Return once everything logged so far is in the file."""
    native.flush()


def stats() -> dict[str, int]:
    """Count this process's records: `written`, `waited`, `dropped` and `unnoted`."""
    return native.stats()

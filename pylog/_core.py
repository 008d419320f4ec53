"""The native module, and the calls that act on the whole log."""

try:
    import pylog._native as native
except ModuleNotFoundError:
    # Python was started in a clone, whose source hides the installed package.
    import pkgutil

    import pylog

    pylog.__path__ = pkgutil.extend_path(pylog.__path__, "pylog")
    import pylog._native as native

__all__ = ["after_flush", "flush", "native", "stats"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

after_flush: "list[Callable[[], None]]" = []


def flush() -> None:
    """Return once everything logged so far is in the file, and has reached the sinks."""
    native.flush()
    for wait in after_flush:
        wait()


def stats() -> dict[str, int]:
    """Count this process's records: `written`, `waited`, `dropped` and `unnoted`."""
    return native.stats()

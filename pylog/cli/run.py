"""`pylog run`."""

import importlib
import os
import resource
import signal
import sys
import time
from datetime import datetime
from typing import Annotated, NoReturn

import typer

from pylog._core import native
from pylog._settings import cleaned
from pylog.cli.options import can_be_read_back
from pylog.reader import ReadError
from pylog.xpu._runtime import require_runtime

_LEVEL, _OUTPUT = "INFO", "ipex.log"
_PASSED_ON = {
    signal.Signals[f"SIG{name}"] for name in ("HUP", "INT", "QUIT", "TERM", "USR1", "USR2")
}
_FROM_KEYS = {signal.SIGINT, signal.SIGQUIT}  # a terminal's hang-up goes to the leader alone
_FROM_TERMINAL = 0x80  # SI_KERNEL
_WRITER_SECONDS = 1  # the most to wait for it: another job may go on using the log


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", show_default=False)],
    level: Annotated[str, typer.Option(envvar="IPEX_LOG_LEVEL")] = _LEVEL,
    component: Annotated[str, typer.Option(envvar="IPEX_LOG_COMPONENT")] = "ALL",
    output: Annotated[str, typer.Option("--output", "-o", envvar="IPEX_LOG_OUTPUT")] = _OUTPUT,
    sycl: Annotated[
        bool, typer.Option("--sycl", help="Also log any SYCL program's queues, kernels and memory.")
    ] = False,
) -> None:
    """Run a command with logging on, and end with a short summary."""
    level = cleaned(level) or _LEVEL
    output = os.path.abspath(os.path.expanduser(cleaned(output) or _OUTPUT))
    try:  # before a long job starts, and without DuckDB, whose threads would take our signals
        native.filter_threshold(os.fsencode(component), level, "APP", b"")
    except ValueError as error:
        raise ReadError(str(error)) from None
    settings = {"LEVEL": level, "COMPONENT": component, "OUTPUT": output}
    environment = os.environ | {f"IPEX_LOG_{name}": value for name, value in settings.items()}
    if sycl:
        environment |= _sycl_tracing()
    started = datetime.now().astimezone()
    status = _run(command, environment)
    try:
        _summarize(output, started)
    except (ReadError, OSError) as error:
        print(f"pylog: {error}", file=sys.stderr)
    finally:
        _exit_as(status)


def _sycl_tracing() -> dict[str, str]:
    """The variables that make SYCL load the runtime's subscriber, beside any of the user's."""
    try:
        require_runtime("--sycl")
    except ModuleNotFoundError as error:
        raise ReadError(str(error)) from None
    places = importlib.import_module("xpurt._places")
    subscriber = places.package() / "lib" / "libxpurt_subscriber.so"

    def with_entry(name: str, entry: str) -> str:
        return ",".join(dict.fromkeys(filter(None, [*os.getenv(name, "").split(","), entry])))

    dispatcher = str(places.intel_libraries() / "libxptifw.so.1")
    return {
        "XPTI_TRACE_ENABLE": "1",
        "XPTI_FRAMEWORK_DISPATCHER": os.getenv("XPTI_FRAMEWORK_DISPATCHER") or dispatcher,
        "XPTI_SUBSCRIBERS": with_entry("XPTI_SUBSCRIBERS", str(subscriber)),
        "UR_ENABLE_LAYERS": with_entry("UR_ENABLE_LAYERS", "UR_LAYER_TRACING"),
    }


def _run(command: list[str], environment: dict[str, str]) -> int:
    """Returns the exit status, or minus the signal that ended the command."""
    awaited = {*_PASSED_ON, signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    try:
        python_ignores = {signal.SIGPIPE, signal.SIGXFSZ}
        child = os.posix_spawnp(
            command[0], command, environment, setsigmask=mask, setsigdef=python_ignores
        )
    except OSError as error:
        print(f"pylog: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        raise typer.Exit(127 if isinstance(error, FileNotFoundError) else 126) from None
    while (ended := os.waitpid(child, os.WNOHANG))[0] == 0:
        received = signal.sigwaitinfo(awaited)
        # The terminal sends Ctrl-C to the command too, and a second would cut its clean-up short.
        is_typed = received.si_signo in _FROM_KEYS and received.si_code == _FROM_TERMINAL
        if received.si_signo in _PASSED_ON and not is_typed:
            os.kill(child, received.si_signo)
    while signal.sigtimedwait(awaited, 0):  # those that came with the command's end
        pass
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return os.waitstatus_to_exitcode(ended[1])


def _summarize(output: str, started: datetime) -> None:
    from pylog.analysis.summary import summarize
    from pylog.analysis.tables import headlines, summary_tables
    from pylog.cli.session import note, reading_of
    from pylog.cli.showing import show
    from pylog.reader.discovery import find_logs

    if not can_be_read_back(output):
        return
    if not (logs := find_logs([output])):
        note(f"the command logged nothing to {output}; `pylog doctor` may tell why")
        return
    # The writer leaves once it has reported what was running at a death.
    deadline = time.monotonic() + _WRITER_SECONDS
    while time.monotonic() < deadline and any(native.has_journal(os.fsencode(log)) for log in logs):
        time.sleep(0.01)
    with reading_of([output], {"since": started}) as reading:
        summary = summarize(reading)
    lines = [f"pylog: {output}", *headlines(summary)]
    show(lines, summary_tables(summary, 5, brief=True), stderr=True)


def _exit_as(status: int) -> NoReturn:
    """A shell or a scheduler tells a death by a signal from an exit."""
    if status < 0:
        sys.stderr.flush()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would replace the command's
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    raise typer.Exit(status if status >= 0 else 128 - status)

"""The settings that a program started from here would have."""

import difflib
import os
from collections.abc import Iterator
from pathlib import Path

import pylog
from pylog._core import native
from pylog._settings import cleaned
from pylog.cli.checks import Finding, trial

_PREFIX = "IPEX_LOG_"
_NAMES = (
    *("level", "component", "output", "rotate_size", "split_size", "rotate_count"),
    *("format", "ranks", "stall_seconds", "sync", "check_nan"),
)
_WRITE = "import pylog; pylog.get_logger().info('trial')"
_OTHER_PATH = "set IPEX_LOG_OUTPUT to a file in a folder that you can write to"


def variables() -> Iterator[Finding]:
    # The core tells its own defaults in the first record of a log.
    values = {
        key: value for record in trial(_WRITE).records for key, value in record.fields.items()
    }
    values |= {"level": pylog.get_log_level(), "component": pylog.get_log_component()}
    values |= {"output": "stderr", "ranks": "all", "check_nan": False}
    is_preset = not native.given_setting("level") and pylog.get_log_level() >= 0
    known = [_PREFIX + name.upper() for name in _NAMES]
    for name, variable in zip(_NAMES, known, strict=True):
        typed = os.environ.get(variable, "")
        if given := os.fsdecode(native.given_setting(name)):
            yield Finding(variable, f"{given} (from the environment)")
        elif cleaned(typed):
            fix = "correct or unset it; the warning on stderr says what is valid"
            yield Finding(variable, f"{values.get(name)} (default): {typed!r} is not valid", fix)
        elif is_preset and name in ("level", "component"):
            yield Finding(variable, f"{values[name]} (from ITEX_VERBOSE)")
        else:
            yield Finding(variable, f"{values.get(name)} (default)")
    for variable in sorted(os.environ.keys() - known):
        if variable.startswith(_PREFIX):
            (nearest,) = difflib.get_close_matches(variable, known, 1, 0)
            yield Finding(variable, "is not a setting", f"unset it, or did you mean {nearest}?")
    if pylog.get_log_level() < 0:
        yield Finding("logging", "is off; IPEX_LOG_LEVEL=INFO or `pylog run` turns it on")


def trial_write() -> Iterator[Finding]:
    """Beside the log and not into it, which a job may be using."""
    output = pylog.get_log_output_file_path()
    if os.path.isdir(output) or (os.path.exists(output) and not os.access(output, os.W_OK)):
        yield Finding("log", f"{output} cannot be written", _OTHER_PATH)
        return
    is_file = output and (os.path.isfile(output) or not os.path.exists(output))
    folder = next(str(each) for each in Path(output).parents if each.exists()) if is_file else None
    try:
        result = trial(_WRITE, folder)
    except OSError as error:
        yield Finding("log", f"{folder} cannot be written: {error.strerror}", _OTHER_PATH)
        return
    if result.complaint or not any(record.message == "trial" for record in result.records):
        yield Finding("log", result.complaint or "the record did not reach the file", _OTHER_PATH)
    else:
        yield Finding(
            "log", f"a record was written and read back in {folder or 'a temporary folder'}"
        )

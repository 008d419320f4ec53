"""Builds a C++ program once for each logger. `make bench` fetches Quill."""

import shlex
import sys
from pathlib import Path

import tokenspeed_spdlog  # type: ignore[import-untyped]
from harness import output_of

PROGRAMS = Path(__file__).parent / "programs"
LOGGERS = ("logcore", "spdlog", "quill")


def compiler(logger: str) -> list[object]:
    """The command, up to the source file."""
    if logger == "logcore":
        own: list[object] = [*_configured("--cflags")]
    elif logger == "spdlog":
        own = ["-isystem", Path(tokenspeed_spdlog.cmake_prefix_path(), "include")]
    else:
        own = ["-isystem", PROGRAMS.parents[1] / "build/quill/include"]
    header = PROGRAMS / "loggers" / f"{logger}.h"
    return ["g++", "-std=c++17", "-O3", "-DNDEBUG", "-pthread", *own, "-include", header]


def build_for_each(name: str, folder: Path) -> dict[str, Path]:
    programs = {logger: folder / f"{name}-{logger}" for logger in LOGGERS}
    for logger, program in programs.items():
        libraries = _configured("--libs") if logger == "logcore" else []
        output_of([*compiler(logger), PROGRAMS / f"{name}.cpp", "-o", program, *libraries])
    return programs


def _configured(option: str) -> list[str]:
    return shlex.split(output_of([sys.executable, "-m", "pylog", "config", option]))

"""`pylog config`: what other tools need to know: a C++ build, and lnav."""

import json
import shlex
from typing import Annotated

import typer

from pylog import _installation
from pylog.export.lnav import lnav_formats


def config(
    cflags: Annotated[bool, typer.Option("--cflags", help="Print the compiler's flags.")] = False,
    libs: Annotated[bool, typer.Option("--libs", help="Print the linker's flags.")] = False,
    cmakedir: Annotated[
        bool, typer.Option("--cmakedir", help="Print the folder for -Dlogcore_DIR.")
    ] = False,
    lnav: Annotated[bool, typer.Option("--lnav", help="Print a format file for lnav.")] = False,
) -> None:
    """Print what a C++ build needs to use logcore, or lnav to read logs."""
    if lnav == (cflags or libs or cmakedir):
        raise typer.BadParameter("give --cflags, --libs or --cmakedir, or else --lnav")
    if lnav:
        print(json.dumps(lnav_formats(), indent=2))
    flags = _installation.compiler_flags() if cflags else []
    if libs:
        flags += _installation.linker_flags()
    if flags:
        print(shlex.join(flags))
    if cmakedir:
        print(_installation.ROOT / "lib" / "cmake" / "logcore")

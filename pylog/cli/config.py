"""`pylog config`: how to build C++ against the installed library."""

import shlex
from typing import Annotated

import typer

from pylog import _installation


def config(
    cflags: Annotated[bool, typer.Option("--cflags", help="Print the compiler's flags.")] = False,
    libs: Annotated[bool, typer.Option("--libs", help="Print the linker's flags.")] = False,
    cmakedir: Annotated[
        bool, typer.Option("--cmakedir", help="Print the folder for -Dlogcore_DIR.")
    ] = False,
) -> None:
    """Print what a C++ build needs to use logcore."""
    if not (cflags or libs or cmakedir):
        raise typer.BadParameter("give --cflags, --libs or --cmakedir")
    flags = _installation.compiler_flags() if cflags else []
    if libs:
        flags += _installation.linker_flags()
    if flags:
        print(shlex.join(flags))
    if cmakedir:
        print(_installation.ROOT / "lib" / "cmake" / "logcore")

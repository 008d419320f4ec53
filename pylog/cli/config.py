"""`pylog config`: how to build C++ against the installed library."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pylog._core import native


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
    # In an editable install the built files are not beside this one.
    root = Path(native.__file__).parent
    flags = [f"-I{root / 'include'}"] if cflags else []
    if libs:
        flags += [f"-L{root / 'lib'}", f"-Wl,-rpath,{root / 'lib'}", "-llogcore", "-pthread"]
    if flags:
        print(shlex.join(flags))
    if cmakedir:
        print(root / "lib" / "cmake" / "logcore")

"""Where the installed C++ library is, and the compiler and flags that build against it."""

import os
import shlex
from pathlib import Path

from pylog._core import native

# In an editable install the built files are not beside this one.
ROOT = Path(native.__file__).parent
HOW_TO_GET_A_COMPILER = "install g++ (apt install g++, or dnf install gcc-c++), or name one in CXX"


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CXX", "")) or ["c++"]


def compiler_flags() -> list[str]:
    return [f"-I{ROOT / 'include'}"]


def linker_flags() -> list[str]:
    return [f"-L{ROOT / 'lib'}", f"-Wl,-rpath,{ROOT / 'lib'}", "-llogcore", "-pthread"]

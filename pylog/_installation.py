"""Where the installed C++ library is, and the flags that build against it."""

from pathlib import Path

from pylog._core import native

# In an editable install the built files are not beside this one.
ROOT = Path(native.__file__).parent


def compiler_flags() -> list[str]:
    return [f"-I{ROOT / 'include'}"]


def linker_flags() -> list[str]:
    return [f"-L{ROOT / 'lib'}", f"-Wl,-rpath,{ROOT / 'lib'}", "-llogcore", "-pthread"]

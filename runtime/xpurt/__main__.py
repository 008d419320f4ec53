"""`python -m xpurt` tells a C++ build where the runtime is."""

import argparse
import shlex
from pathlib import Path

from xpurt import _native


def main() -> None:
    # In an editable install this file is in the source tree, but the module is with the library.
    root = Path(_native.__file__).parent
    lib = root / "lib"
    environment_lib = lib.parents[3]
    options = {
        "--cflags": ("compiler flags", shlex.join([f"-I{root / 'include'}"])),
        "--libs": (
            "linker flags",
            shlex.join([f"-L{lib}", "-lxpurt", f"-Wl,-rpath,{lib},-rpath-link,{environment_lib}"]),
        ),
        "--cmakedir": ("the folder for find_package(xpurt)", str(lib / "cmake" / "xpurt")),
    }
    parser = argparse.ArgumentParser(prog="python -m xpurt", description=__doc__)
    for flag, (meaning, answer) in options.items():
        parser.add_argument(flag, action="append_const", dest="answers", const=answer, help=meaning)
    answers = parser.parse_args().answers
    if not answers:
        parser.error(f"give one or more of {', '.join(options)}")
    print(*answers)


if __name__ == "__main__":
    main()

"""`python -m xpurt` tells a C++ build where the runtime is."""

import argparse
import shlex

from xpurt import _places


def main() -> None:
    root = _places.package()
    lib = root / "lib"
    environment_lib = _places.intel_libraries()
    intel = [
        f"-isystem{environment_lib.parent / 'include'}",
        "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING",
        f"-L{environment_lib}",
        "-l:libsycl.so.9",
        "-l:libdnnl.so.3",
        f"-Wl,--disable-new-dtags,-rpath,{environment_lib}",
    ]
    options = {
        "--cflags": ("compiler flags", shlex.join([f"-I{root / 'include'}"])),
        "--libs": (
            "linker flags",
            shlex.join([f"-L{lib}", "-lxpurt", f"-Wl,-rpath,{lib},-rpath-link,{environment_lib}"]),
        ),
        "--sycl": ("flags for your own code that calls SYCL or oneDNN", shlex.join(intel)),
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

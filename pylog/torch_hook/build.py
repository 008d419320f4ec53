"""Compiles the hook on first use, since PyTorch's C++ interface changes with each build."""

import ctypes
import fcntl
import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import torch

from pylog import _installation

SOURCES = Path(__file__).parent / "cpp"
TORCH = Path(torch.__file__).parent


class BuildError(Exception):
    """Says what went wrong, and what to do about it."""


def torch_flags() -> list[str]:
    return [
        "-std=c++20",
        "-DNDEBUG",  # As PyTorch is built; RecordFunction has another layout without it.
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        f"-isystem{TORCH / 'include'}",
        f"-L{TORCH / 'lib'}",
        "-lc10",
    ]


def hook_flags() -> list[str]:
    return [
        *torch_flags(),
        "-ltorch_cpu",
        f"-isystem{sysconfig.get_path('include')}",
        *_installation.compiler_flags(),
        *_installation.linker_flags(),
    ]


def load(source: str, flags: list[str]) -> ctypes.CDLL:
    """The library made from a file of cpp/. Raises BuildError."""
    name = f"{Path(source).stem}-{_fingerprint(flags)}.so"
    try:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
        return _load_or_build(cache / "ipex-log" / name, source, flags)
    except (OSError, RuntimeError):
        pass  # Containers and clusters often have no home, or one that cannot be written.
    try:
        with tempfile.TemporaryDirectory(prefix="ipex-log-") as folder:
            return _load_or_build(Path(folder, name), source, flags)
    except OSError as error:
        raise BuildError(f"{error}; set XDG_CACHE_HOME to a folder that can be written") from error


def _fingerprint(flags: list[str]) -> str:
    built = (TORCH / "lib" / "libtorch_cpu.so").stat().st_size
    facts = (torch.__version__, torch.version.git_version, built, sys.version, os.uname().machine)
    has_python_headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    digest = hashlib.sha256(repr((facts, flags, has_python_headers)).encode())
    headers = _installation.ROOT / "include" / "logcore"
    for path in sorted([*SOURCES.iterdir(), *headers.glob("*.h"), *headers.glob("detail/*.h")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:20]


def _load_or_build(library: Path, source: str, flags: list[str]) -> ctypes.CDLL:
    if not library.exists():
        library.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Of the ranks that start together, one compiles and the others wait for it.
        with library.with_suffix(".lock").open("a") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            if not library.exists():
                _compile(source, flags, library)
    return ctypes.CDLL(str(library))


def _compile(source: str, flags: list[str], library: Path) -> None:
    compiler = _installation.compiler()
    options = ["-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-plt"]
    # A compiler whose parent was killed runs on, so each build has a folder of its own.
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        built = Path(folder, library.name)
        command = [*compiler, *options, str(SOURCES / source), "-o", str(built), *flags]
        try:
            result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise BuildError(
                f"the C++ compiler {compiler[0]!r} cannot be run ({error.strerror}); "
                f"{_installation.HOW_TO_GET_A_COMPILER}"
            ) from error
        if result.returncode != 0:
            lines = result.stderr.decode(errors="replace").splitlines()
            reason = next((line for line in lines if "error" in line), "no message")
            raise BuildError(
                f"{compiler[0]} could not build {source} for torch {torch.__version__} "
                f"({reason}); install g++ 12 or later, or name such a compiler in CXX"
            )
        built.replace(library)

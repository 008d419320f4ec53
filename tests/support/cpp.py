"""Builds C++ against the library, as a user would.

LOGCORE_TEST_PREFIX names another installation to test, such as a sanitized one, and
LOGCORE_TEST_FLAGS the flags that it needs.
"""

import functools
import os
import shlex
import subprocess

import tokenspeed_spdlog

from support.reading import PYLOG

SPDLOG_HEADERS = f"-isystem{tokenspeed_spdlog.cmake_prefix_path()}/include"


@functools.cache
def flags():
    if prefix := os.environ.get("LOGCORE_TEST_PREFIX"):
        found = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-llogcore"]
        return [*found, "-pthread", *shlex.split(os.environ.get("LOGCORE_TEST_FLAGS", ""))]
    command = [*PYLOG, "config", "--cflags", "--libs"]
    return shlex.split(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def try_compile(source, output, *options, link=True):
    strict = ["-std=c++17", "-O1", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    command = [os.environ.get("CXX", "g++"), *strict, source, "-o", output, *options]
    return subprocess.run([*command, *(flags() if link else [])], capture_output=True, text=True)


def build(source, output, *options, link=True):
    result = try_compile(source, output, *options, link=link)
    assert result.returncode == 0, result.stderr[:3000]
    return output

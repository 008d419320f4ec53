import shutil
import subprocess
import sys

import pybind11
import pytest
import tokenspeed_spdlog

from support import ROOT, SAMPLES, cpp
from support.reading import PYLOG

CPP_MESSAGES = ["alloc", "adding 1000 numbers", "total 500.0", "sum"]


def cmake(*words):
    result = subprocess.run(["cmake", *words], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def build_copy(job, sample, *options):
    """Builds a sample project outside the tree, and returns its build folder."""
    project = shutil.copytree(SAMPLES / sample, job.folder / sample)
    cmake("-S", project, "-B", project / "build", *options)
    cmake("--build", project / "build")
    return project / "build"


def check_the_cmake_project(job, option):
    result = job.run([build_copy(job, "cmake_project", option) / "count_warnings"])
    assert (result.stdout, result.stderr) == ("warnings: 1\n", "")
    assert job.messages() == ["row 7 is empty", "load"]


@pytest.fixture
def from_the_wheel(job):
    folder = job.run([*PYLOG, "config", "--cmakedir"]).stdout.strip()
    assert not job.log.exists()
    return f"-Dlogcore_DIR={folder}"


@pytest.fixture(params=["g++", pytest.param("clang++", marks=pytest.mark.system)])
def compiler(request, monkeypatch):
    monkeypatch.setenv("CXX", request.param)


def test_the_python_sample(job):
    job.run([sys.executable, SAMPLES / "hello.py"])
    assert job.messages() == [
        "launch conv2d n=3",
        "train_step",
        "loss 0.250",
        "train_step",
        "cache emptied",
    ]


@pytest.mark.parametrize("standard", ["c++17", "c++20"])
def test_the_cpp_sample_with_the_printed_flags(job, compiler, standard):
    job.run([cpp.build(SAMPLES / "hello.cpp", job.folder / "hello", f"-std={standard}")])
    assert job.messages() == CPP_MESSAGES


@pytest.mark.parametrize("standard", ["c++17", "c++20"])
def test_every_public_header_and_macro_is_free_of_warnings(job, compiler, standard):
    root = ROOT / "logcore" / "include"
    headers = [f"-include{header.relative_to(root)}" for header in sorted(root.glob("*/*.h"))]
    ours = [flag for flag in cpp.flags() if flag.startswith("-I")]
    source = ROOT / "tests" / "programs" / "macros.cpp"
    options = ["-fsyntax-only", f"-std={standard}", cpp.SPDLOG_HEADERS, *ours, *headers]
    result = cpp.try_compile(source, job.folder / "unused", *options, link=False)
    assert (result.returncode, result.stderr) == (0, "")


def test_find_package_from_the_wheel(job, from_the_wheel):
    check_the_cmake_project(job, from_the_wheel)


def test_an_extension_shares_settings_and_file_with_python(job, from_the_wheel):
    python = [f"-Dpybind11_DIR={pybind11.get_cmake_dir()}", f"-DPython_EXECUTABLE={sys.executable}"]
    built = build_copy(job, "extension", from_the_wheel, *python)
    code = """
import my_kernels, pylog
pylog.configure(level="INFO", output="ipex.log")
with pylog.context(epoch=1):
    pylog.get_logger().info("before")
    pylog.get_logger().info("got {}", my_kernels.total([1, 2]))
my_kernels.quieten()
print(pylog.get_log_level())
"""
    result = job.run([sys.executable, "-c", code], level="", output="", env={"PYTHONPATH": built})
    assert result.stdout == "WARN\n"
    written = [(r.message, r.fields["epoch"]) for r in job.records()]
    assert written == [("before", 1), ("total", 1), ("got 3.0", 1)]


def test_plain_cmake_installs_the_core_without_python(job):
    spdlog = tokenspeed_spdlog.cmake_prefix_path()
    options = [f"-DCMAKE_PREFIX_PATH={spdlog}", "-DCMAKE_BUILD_TYPE=None"]
    cmake("-S", ROOT, "-B", job.folder / "core", *options)
    cmake("--build", job.folder / "core", "--parallel", "2")
    cmake("--install", job.folder / "core", "--prefix", job.folder / "my prefix")
    check_the_cmake_project(job, f"-DCMAKE_PREFIX_PATH={job.folder / 'my prefix'}")


def test_config_without_a_flag_says_what_to_give(job):
    assert "--cflags" in job.run([*PYLOG, "config"], status=2).stderr

import subprocess
import sys
from pathlib import Path

import pytest

from support import cpp, processes

SAMPLES = Path(__file__).parents[2] / "samples"
CPP_MESSAGES = ["alloc", "adding 1000 numbers", "total 500.0", "sum"]
PROJECT = f"""
cmake_minimum_required(VERSION 3.18)
project(hello LANGUAGES CXX)
find_package(logcore 0.1 REQUIRED)
add_executable(hello "{SAMPLES / "hello.cpp"}")
target_link_libraries(hello logcore::logcore)
"""


def cmake(*words):
    result = subprocess.run(["cmake", *words], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def build_sample_with_cmake(job, option):
    (job.folder / "CMakeLists.txt").write_text(PROJECT)
    cmake("-S", job.folder, "-B", job.folder / "build", option)
    cmake("--build", job.folder / "build")
    return job.folder / "build" / "hello"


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
@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=pytest.mark.system)])
def test_the_cpp_sample_with_the_printed_flags(job, monkeypatch, compiler, standard):
    monkeypatch.setenv("CXX", compiler)
    job.run([cpp.build(SAMPLES / "hello.cpp", job.folder / "hello", f"-std={standard}")])
    assert job.messages() == CPP_MESSAGES


def test_find_package_from_the_wheel(job):
    folder = job.run([sys.executable, "-m", "pylog", "config", "--cmakedir"]).stdout.strip()
    assert not job.log.exists()
    job.run([build_sample_with_cmake(job, f"-Dlogcore_DIR={folder}")])
    assert job.messages() == CPP_MESSAGES


def test_plain_cmake_installs_the_core_without_python(job):
    spdlog = subprocess.check_output(
        [sys.executable, SAMPLES.parent / "tools" / "spdlog-prefix"], text=True
    )
    options = [f"-DCMAKE_PREFIX_PATH={spdlog.strip()}", "-DCMAKE_BUILD_TYPE=None"]
    cmake("-S", SAMPLES.parent, "-B", job.folder / "core", *options)
    cmake("--build", job.folder / "core", "--parallel", "2")
    cmake("--install", job.folder / "core", "--prefix", job.folder / "my prefix")
    result = job.run(
        [build_sample_with_cmake(job, f"-DCMAKE_PREFIX_PATH={job.folder / 'my prefix'}")]
    )
    assert (job.messages(), processes.warnings(result.stderr)) == (CPP_MESSAGES, [])


def test_config_without_a_flag_says_what_to_give(job):
    assert "--cflags" in job.run([sys.executable, "-m", "pylog", "config"], status=2).stderr

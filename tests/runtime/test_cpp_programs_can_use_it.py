"""C++ programs build against the installed runtime, and share the log with it."""

import shlex
import sys
from pathlib import Path

import pytest

from support import cpp

SAMPLE = Path(__file__).parents[2] / "samples" / "runtime_ops.cpp"
CMAKE = (sys.executable, "-m", "cmake")
CMAKE_PROJECT = f"""
cmake_minimum_required(VERSION 3.18)
project(user CXX)
find_package(logcore REQUIRED)
find_package(xpurt REQUIRED)
add_executable(sample "{SAMPLE}")
target_link_libraries(sample logcore::logcore xpurt::xpurt)
"""
LEAVES_WORK_IN_FLIGHT = """
#include <xpurt/runtime.h>
std::optional<xpurt::Tensor> kept;
int main() {
  const std::vector<float> ones(1500 * 1500, 1);
  const auto x = xpurt::Tensor::from_host(ones.data(), {1500, 1500});
  for (int i = 0; i < 4; ++i) kept = xpurt::abs(xpurt::matmul(x, x));
}
"""


def ask(job, module, *words):
    return job.run([sys.executable, "-m", module, *words], level="").stdout.strip()


def build_with_flags(job, source=SAMPLE):
    flags = shlex.split(ask(job, "xpurt", "--cflags", "--libs"))
    return cpp.build(source, job.folder / "sample", *flags)


def build_with_cmake(job):
    (job.folder / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    logcore, xpurt = ask(job, "pylog", "config", "--cmakedir"), ask(job, "xpurt", "--cmakedir")
    job.run([*CMAKE, "-B", "build", f"-Dlogcore_DIR={logcore}", f"-Dxpurt_DIR={xpurt}"])
    job.run([*CMAKE, "--build", "build"])
    return job.folder / "build" / "sample"


@pytest.mark.parametrize("build", [build_with_flags, build_with_cmake])
def test_the_sample_computes_and_its_scope_holds_the_operators(job, build):
    assert job.run([build(job)], component="APP;OPS/dnnl;OPS/sycl").stdout == "14.5 13.75\n"
    timed = [(r.message, r.fields["depth"]) for r in job.records() if "depth" in r.fields]
    inside = ["to_device", "to_device", "matmul", "add", "abs"]
    assert timed == [
        ("to_device", 0),
        *((name, 1) for name in inside),
        ("dense_layer", 0),
        ("to_host", 0),
    ]


def test_main_may_return_with_work_in_flight_and_a_static_tensor(job):
    source = job.folder / "leaves.cpp"
    source.write_text(LEAVES_WORK_IN_FLIGHT)
    job.run([build_with_flags(job, source)], level="DEBUG")
    assert job.messages().count("kernel") == 9
    last = job.records()[-1]
    assert (last.message, last.fields["live"]) == ("free", 0)

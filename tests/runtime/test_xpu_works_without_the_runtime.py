"""`pylog.xpu` needs the runtime only for tensors, and loads it only for them."""

import sys
import sysconfig
from pathlib import Path

import pytest

from pylog import xpu


@pytest.fixture(scope="module", autouse=True)
def intel_hardware():
    """Replaces the skip: these tests need no Intel library."""


@pytest.fixture
def packages(job):
    """Those that are installed, but for the runtime."""
    packages = job.folder / "site-packages"
    packages.mkdir()
    for entry in Path(sysconfig.get_path("platlib")).iterdir():
        if entry.name != "xpurt" and "ipex_log_runtime" not in entry.name:
            (packages / entry.name).symlink_to(entry)
    return packages


def test_run_sycl_says_how_to_install_it(job, packages):
    program = f"""
import runpy, site
site.addsitedir({str(packages)!r})
runpy.run_module("pylog", run_name="__main__")
"""
    result = job.run([sys.executable, "-S", "-c", program, "run", "--sycl", "true"], status=None)
    assert result.returncode != 0
    assert result.stderr.startswith("pylog: --sycl needs the operator runtime")


def test_setters_work_and_operators_say_how_to_install_it(job, packages):
    program = f"""
import inspect, site
site.addsitedir({str(packages)!r})
import pylog
from pylog import xpu
xpu.set_log_level("WARN")
assert xpu.get_log_level() == pylog.get_log_level() == 3
pylog.get_logger().warning("set through xpu")
inspect.getmembers(xpu)
xpu.relu(None)
"""
    result = job.run([sys.executable, "-S", "-c", program], level="", status=1)
    assert job.messages() == ["set through xpu"]
    complaint = result.stderr.splitlines()[-1]
    assert complaint.startswith("ModuleNotFoundError: pylog.xpu.relu needs")
    assert complaint.endswith("pip install ./runtime")


def test_the_setters_load_none_of_intels_libraries(job):
    program = "from pylog import xpu; xpu.set_log_level(2); print(open('/proc/self/maps').read())"
    maps = job.run(program).stdout
    assert "liblogcore" in maps
    assert "libsycl" not in maps


def test_an_unknown_name_is_an_attribute_error():
    assert not hasattr(xpu, "conv3d")

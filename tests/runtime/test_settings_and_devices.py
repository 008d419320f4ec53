"""The math mode, tiles, and what the runtime says of its devices."""

import os

import pytest

from pylog import xpu
from support.processes import warnings

PRELUDE = "import numpy as np\nfrom pylog import xpu\n"
MODE, TILES = "FP32_MATH_MODE", "TILE_AS_DEVICE"


@pytest.mark.parametrize(
    ("env", "mode"),
    [
        ({}, "FP32"),
        ({f"IPEX_{MODE}": " “tf32”\r"}, "TF32"),
        ({f"ITEX_{MODE}": "'BF32'"}, "BF32"),
        ({f"IPEX_{MODE}": "1", f"ITEX_{MODE}": "BF32"}, "TF32"),
        ({f"IPEX_{MODE}": " ", f"ITEX_{MODE}": "BF32"}, "BF32"),
    ],
)
def test_the_math_mode_is_read_as_people_type_it(job, env, mode):
    result = job.run(PRELUDE + "print(xpu.get_fp32_math_mode().name)", env=env)
    assert (result.stdout, result.stderr) == (mode + "\n", "")
    assert [r.fields["mode"] for r in job.records() if r.message == "fp32_math_mode"] == [mode]


def test_a_bad_variable_gets_one_warning_and_the_default(job):
    program = "for _ in range(2): print(xpu.get_fp32_math_mode().name, xpu.device_count())"
    result = job.run(PRELUDE + program, env={f"IPEX_{MODE}": "fp\x1b16", f"ITEX_{TILES}": "-1"})
    assert result.stdout == "FP32 1\n" * 2
    mode, tiles = warnings(result.stderr)
    assert f'IPEX_{MODE}="fp\\x1b16"' in mode
    assert "FP32, TF32 or BF32" in mode
    assert f'ITEX_{TILES}="-1" is not valid: it is 0 or 1' in tiles


def test_the_setter_reaches_onednn_at_once_and_spawned_children(job):
    program = """
import subprocess
x = xpu.from_numpy(np.ones((8, 8), np.float32))
for mode in "bf32", xpu.FP32MathMode.TF32, 0, 2:
    xpu.set_fp32_math_mode(mode)
    assert (xpu.matmul(x, x).numpy() == 8).all()
child = "from pylog import xpu; assert xpu.get_fp32_math_mode() == xpu.FP32MathMode.BF32"
subprocess.run([sys.executable, "-c", child], check=True)
"""
    result = job.run(PRELUDE + program, env={"ONEDNN_VERBOSE": "1", f"IPEX_{MODE}": "TF32"})
    runs = [line for line in result.stdout.splitlines() if ",exec,cpu,matmul," in line]
    modes = [line.partition("attr-fpmath:")[2][:4] for line in runs]
    assert modes == ["bf16", "tf32", "", "bf16"]
    built = [r.fields["math_mode"] for r in job.records() if r.message == "build"]
    assert built == ["BF32", "TF32", "FP32"]


@pytest.mark.parametrize("bad", ["FP16", "", 3, -1, None, 1.5, "\udcff"])
def test_a_bad_setter_call_changes_nothing(bad, monkeypatch):
    monkeypatch.delenv(f"IPEX_{MODE}", raising=False)  # an earlier test's setter exports it
    with pytest.raises(ValueError, match="FP32, TF32 or BF32"):
        xpu.set_fp32_math_mode(bad)
    assert xpu.get_fp32_math_mode() == xpu.FP32MathMode.FP32
    assert f"IPEX_{MODE}" not in os.environ


def test_the_properties_describe_the_device_in_use():
    found = xpu.get_device_properties()
    assert (found.name, found.total_memory) == (xpu.get_device_name(), xpu.get_memory_cap())
    assert f"max_compute_units={found.max_compute_units}" in repr(found)
    for missing in -1, xpu.device_count():
        with pytest.raises(ValueError, match=f"there is no device {missing}"):
            xpu.get_device_properties(missing)


def test_with_no_device_the_count_is_zero(job):
    env = {"ONEAPI_DEVICE_SELECTOR": "!opencl:*"}
    assert job.run(PRELUDE + "print(xpu.device_count())", env=env).stdout == "0\n"


@pytest.mark.parametrize(
    ("env", "count"), [({}, 2), ({f"IPEX_{TILES}": "0"}, 1), ({f"ITEX_{TILES}": "Off"}, 1)]
)
def test_a_gpus_tiles_are_devices_unless_that_is_switched_off(job, posing_as, env, count):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("the CPU needs two cores to pose as two tiles")
    program = "print(xpu.device_count(), xpu.get_device_properties().type)"
    assert job.run(PRELUDE + program, env=env | posing_as("tiled_gpu")).stdout == f"{count} gpu\n"


def test_cores_is_refused_on_a_gpu(job, posing_as):
    env = posing_as("tiled_gpu") | {f"IPEX_{TILES}": 0}
    result = job.run(PRELUDE + "xpu.stream('few', cores=1)", env=env, status=1)
    assert "RuntimeError: cores limits CPU threads, so it cannot take effect" in result.stderr


def test_counting_devices_is_a_first_use_for_fork(job):
    program = """
xpu.device_count()
if os.fork() == 0:
    for call in xpu.device_count, xpu.get_device_properties, lambda: xpu.stream("a"):
        try: call()
        except RuntimeError as error: print("forked" in str(error))
    sys.exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert job.run(PRELUDE + program).stdout.split() == ["True", "True", "True", "7"]

"""What the runtime writes at each level, and that it never waits in order to write it."""

import sys
from itertools import accumulate

import pytest

PRELUDE = """
import numpy as np
from pylog import xpu
def ones(*shape): return xpu.from_numpy(np.ones(shape, np.float32))
"""
TWO_OPERATORS = PRELUDE + "x = ones(2, 3)\nfor _ in range(3): xpu.abs(xpu.relu(x)).numpy()"


def test_operators_name_their_library_and_what_was_timed(job):
    job.run(TWO_OPERATORS, level="INFO", component="OPS")
    records = job.records()
    assert [(r.sub, r.message, r.fields["timed"]) for r in records[:4]] == [
        ("sycl", "to_device", "completion"),
        ("dnnl", "relu", "launch"),
        ("sycl", "abs", "launch"),
        ("sycl", "to_host", "completion"),
    ]
    assert len(records) == 10
    assert all(record.fields["inputs"] == ["f32[2,3]"] for record in records)


def test_debug_adds_the_calling_python_stack(job):
    script = job.folder / "model.py"
    script.write_text(PRELUDE + "def forward(x): return xpu.relu(x)\nforward(ones(2))")
    for level in ("DEBUG", "INFO"):
        job.run([sys.executable, script], level=level, component="OPS/dnnl")
    at_debug, at_info = (record.fields for record in job.records() if record.message == "relu")
    assert (at_debug["at"], at_debug["stack"]) == (f"{script}:5", [f"{script}:5", f"{script}:6"])
    assert "at" not in at_info


def test_start_up_information_shows_each_build_once(job):
    job.run(TWO_OPERATORS, level="", env={"ITEX_VERBOSE": "1"})
    records = job.records()
    assert {record.component for record in records} == {"RUNTIME"}
    builds = [(record.sub, record.fields["op"]) for record in records if record.message == "build"]
    assert builds == [("dnnl", "relu"), ("sycl", "abs")]


def test_the_device_is_announced_when_logging_comes_on_later(job):
    result = job.run(
        PRELUDE + "print(xpu.get_device_name())\nxpu.set_log_level('INFO')\nones(1)", level=""
    )
    (device,) = (record for record in job.records() if record.message == "device")
    assert device.fields["name"] + "\n" == result.stdout


def test_a_full_primitive_cache_starts_over(job):
    program = "for size in [*range(1, 1026), 1]: assert xpu.relu(ones(size)).numpy().sum() == size"
    job.run(PRELUDE + program, level="INFO", component="RUNTIME/dnnl")
    records = job.records()
    messages = [record.message for record in records if record.sub == "dnnl"]
    assert messages == [*["build"] * 1025, "clear_primitive_cache", "build"]


def test_a_failed_operator_is_logged_with_its_reason(job):
    program = "try: xpu.add(ones(2), ones(3))\nexcept ValueError: pass"
    job.run(PRELUDE + program, level="ERR")
    (failure,) = job.records()
    assert (failure.level, failure.message, failure.fields["error"]) == ("ERR", "add", True)
    assert failure.fields["inputs"] == ["f32[2]", "f32[3]"]
    assert "broadcast" in failure.fields["reason"]


def test_debug_has_the_device_times_of_each_launch(job):
    program = "x = ones(1, 16, 8, 8)\nxpu.abs(xpu.conv2d(x, ones(16, 16, 3, 3))).numpy()"
    job.run(PRELUDE + program, level="DEBUG", component="OPS")
    records = job.records()
    kernels = [record.fields for record in records if record.message == "kernel"]
    launches = {r.fields["launch"]: r.message for r in records if "timed" in r.fields}
    assert {kernel["launch"]: kernel["op"] for kernel in kernels} == launches
    assert set(launches.values()) == {"to_device", "reorder", "conv2d", "abs", "to_host"}
    assert {record.level for record in records if record.message == "reorder"} == {"DEBUG"}
    for kernel in kernels:
        assert kernel["submit_us"] > 0
        assert min(kernel["wait_us"], kernel["device_us"]) >= 0
        assert kernel["device_us"] > 0 or kernel["op"] != "conv2d"


@pytest.mark.parametrize("level", ["DISABLED", "INFO", "DEBUG", "TRACE"])
def test_launches_return_while_a_long_kernel_still_runs(job, level: str):
    # A `wait` is written only for work that is found unfinished, so one for the matmul, after the
    # mark, shows that none of the calls before the mark waited for it.
    program = """
xpu.abs(ones(1))
x = ones(4096, 4096)
xpu.relu(xpu.abs(xpu.matmul(x, x)))
pylog.flush()
xpu.set_log_level("DEBUG")
log.info("launched")
xpu.synchronize()
"""
    job.run(PRELUDE + program, level=level)
    records = job.records()
    after = records[[record.message for record in records].index("launched") :]
    assert [r.message for r in after if r.fields.get("op") == "matmul"] == ["wait", "kernel"]


def test_a_new_filter_applies_at_once_in_both_languages_on_every_thread(job):
    program = """
turn = threading.Barrier(3)
def work():
    for stage in ("before", "after"):
        xpu.relu(ones(4))
        log.info(stage)
        turn.wait()
        turn.wait()
threads = [threading.Thread(target=work) for _ in range(2)]
for thread in threads: thread.start()
turn.wait()
xpu.set_log_component("OPS")
pylog.get_logger("OPS").info("switched")
for _ in range(3): turn.wait()
"""
    job.run(PRELUDE + program, level="INFO")
    records = job.records()
    switch = [record.message for record in records].index("switched")
    before, after = records[:switch], records[switch + 1 :]
    assert {record.component for record in before} == {"APP", "MEMORY", "OPS", "RUNTIME"}
    assert {record.component for record in after} == {"OPS"}
    assert len({record.tid for record in after if record.message == "relu"}) == 2


def test_the_runtime_and_pylog_share_one_library(job):
    maps = job.run(PRELUDE + "ones(1)\nprint(open('/proc/self/maps').read())").stdout
    assert len({line.split()[-1] for line in maps.splitlines() if "liblogcore" in line}) == 1


def test_no_more_than_64_launches_are_unfinished(job):
    program = "x, y = ones(3000, 3000), ones(1)\nxpu.matmul(x, x)\nfor _ in range(200): xpu.relu(y)"
    job.run(PRELUDE + program, level="DEBUG", component="OPS/dnnl")
    unfinished = list(accumulate(-1 if name == "kernel" else 1 for name in job.messages()))
    assert max(unfinished) <= 64
    assert (len(unfinished), unfinished[-1]) == (2 * 201, 0)

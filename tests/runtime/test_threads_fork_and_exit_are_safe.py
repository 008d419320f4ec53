"""Where SYCL alone would hang or crash, the runtime gives a result or an error."""

import pytest

PRELUDE = """
import numpy as np
from pylog import xpu
def ones(*shape): return xpu.from_numpy(np.ones(shape, np.float32))
"""


def test_threads_get_their_own_results_and_the_log_adds_up(job):
    job.run(
        PRELUDE
        + """
from concurrent.futures import ThreadPoolExecutor
def work(thread):
    for step in range(200):
        value = thread * 1000 + step
        x = xpu.from_numpy(np.full(100 + step % 7, -value, np.float32))
        assert (xpu.relu(xpu.abs(xpu.add(x, x))).numpy() == 2 * value).all()
        if step % 50 == 0:
            xpu.empty_cache()
with ThreadPoolExecutor(4) as pool:
    list(pool.map(work, range(4)))
""",
        level="INFO",
    )
    assert sum(record.message == "abs" for record in job.records()) == 800
    live = 0
    for record in job.records():
        if record.message in ("alloc", "free"):
            live += record.fields["bytes"] * (1 if record.message == "alloc" else -1)
            assert record.fields["live"] == live
    assert live == 0


@pytest.mark.parametrize("level", ["DISABLED", "TRACE"])
def test_a_forked_child_gets_an_error_and_can_exit(job, level: str):
    result = job.run(
        PRELUDE
        + """
x = ones(1500, 1500)
in_flight = xpu.abs(xpu.matmul(x, x))
if os.fork() == 0:
    for call in (lambda: xpu.relu(x), x.numpy, xpu.synchronize, xpu.empty_cache):
        try:
            call()
        except RuntimeError as error:
            print("refused" if "forked" in str(error) else error)
    del in_flight
    sys.exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]), in_flight.numpy().min())
""",
        level=level,
    )
    assert result.stdout.split() == [*["refused"] * 4, "7", "1500.0"]


def test_a_child_forked_before_first_use_has_its_own_device(job):
    result = job.run(
        PRELUDE
        + """
loaded = xpu.Tensor
if os.fork() != 0:
    assert os.wait()[1] == 0
print(xpu.add(ones(1), ones(1)).numpy())
"""
    )
    assert result.stdout.split() == ["[2.]", "[2.]"]


def test_exit_finishes_the_work_in_flight(job):
    job.run(
        PRELUDE + "x = ones(1500, 1500)\nfor _ in range(8): xpu.abs(xpu.matmul(x, x))",
        level="DEBUG",
        component="OPS",
    )
    finished = [record.fields["op"] for record in job.records() if record.message == "kernel"]
    assert finished == ["to_device", *["matmul", "abs"] * 8]


@pytest.mark.parametrize("level", ["DISABLED", "TRACE"])
def test_daemon_threads_may_be_launching_during_exit(job, level: str):
    result = job.run(
        PRELUDE
        + """
busy = threading.Semaphore(0)
def work():
    while True:
        xpu.abs(xpu.add(ones(64), ones(64))).numpy()
        xpu.empty_cache()
        busy.release()
for _ in range(4):
    threading.Thread(target=work, daemon=True).start()
for _ in range(100):
    busy.acquire()
print("leaving")
""",
        level=level,
    )
    assert (result.stdout, result.stderr) == ("leaving\n", "")


def test_without_a_device_each_call_says_so(job):
    result = job.run(
        PRELUDE
        + """
os.environ["ONEAPI_DEVICE_SELECTOR"] = "!opencl:*"
for _ in range(2):
    try:
        ones(1)
    except RuntimeError as error:
        print(error)
"""
    )
    assert result.stdout.count("no OpenCL GPU or CPU device") == 2

"""Labelled streams: one queue a label, right results across them, and limits that hold."""

import os

import pytest

from pylog import xpu

PRELUDE = """
import numpy as np
from pylog import xpu
def ones(*shape): return xpu.from_numpy(np.ones(shape, np.float32))
"""
# `abs` runs on the driver's threads and `matmul` on SYCL's, so only an event holds one behind the
# other.
SLOW = PRELUDE + "x = ones(2000, 2000)\nxpu.abs(x).numpy()\n"


def test_records_carry_the_label_and_one_label_is_one_queue(job):
    program = """
x = ones(2)
with xpu.stream("load", priority=-1) as load:
    xpu.relu(x)
    with xpu.stream("tail", priority=1, parallel=True):
        xpu.abs(x)
    thread = threading.Thread(target=xpu.softmax, args=[x])
    thread.start(), thread.join()
    xpu.add(x, x)
with xpu.stream("load"), xpu.stream("load", priority=-1):
    xpu.matmul(x, x)
load.synchronize()
xpu.synchronize()
"""
    job.run(PRELUDE + program, level="DEBUG")
    records = job.records()
    launches = [(r.message, r.fields["stream"]) for r in records if "timed" in r.fields]
    assert launches == [
        ("to_device", "default"),
        ("relu", "load"),
        ("abs", "tail"),
        ("softmax", "default"),
        ("add", "load"),
        ("matmul", "load"),
        ("synchronize", "load"),
        ("synchronize", "default"),
    ]
    kernels = {(r.fields["op"], r.fields["stream"]) for r in records if r.message == "kernel"}
    assert kernels == set(launches[:-2])
    allocations = [r.fields["stream"] for r in records if r.message == "alloc"]
    assert allocations[:3] == ["default", "load", "tail"]
    made = [r.fields for r in records if r.message == "stream"]
    assert [(each["stream"], each["priority"], each["parallel"]) for each in made] == [
        ("default", 0, False),
        ("load", -1, False),
        ("tail", 1, True),
    ]


@pytest.mark.parametrize(
    ("making", "using"),
    [
        ('xpu.stream("a")', 'xpu.stream("b")'),
        ('xpu.stream("a", parallel=True)', 'xpu.stream("a")'),
        ('xpu.stream("a", cores=1)', 'xpu.stream("b", parallel=True)'),
        ('pylog.configure(level="INFO")', 'pylog.configure(level="DEBUG")'),
    ],
)
def test_a_result_is_made_before_it_is_used(job, making, using):
    program = f"""
with {making}: product = xpu.matmul(x, x)
with {using}: print(np.unique(xpu.abs(product).numpy()))
"""
    assert job.run(SLOW + program).stdout == "[2000.]\n"


def test_a_block_is_not_reused_while_another_stream_reads_it(job):
    program = """
with xpu.stream("reader"):
    xpu.matmul(x, x)
    product = xpu.matmul(x, x)
del x
sevens = [xpu.from_numpy(np.full((2000, 2000), 7, np.float32)) for _ in range(3)]
print(np.unique(product.numpy()))
"""
    assert job.run(SLOW + program).stdout == "[2000.]\n"


def test_one_stream_does_not_wait_for_another(job):
    program = """
small = ones(2)
with xpu.stream("long"):
    for _ in range(8): xpu.matmul(x, x)
small.numpy()
log.info("copied")
xpu.synchronize()
"""
    job.run(SLOW + program, level="DEBUG")
    after = job.records()[job.messages().index("copied") :]
    assert any(r.message == "wait" and r.fields["stream"] == "long" for r in after)


def test_random_programs_on_many_streams_and_threads_match_numpy(job):
    program = """
import random
from concurrent.futures import ThreadPoolExecutor
streams = [xpu.stream("default"), xpu.stream("a"), xpu.stream("b", parallel=True),
           xpu.stream("c", cores=1), xpu.stream("d", cores=1, parallel=True)]
flip = -np.eye(96, dtype=np.float32)[::-1]
flipper = xpu.from_numpy(flip)
steps = [(lambda a, b: xpu.abs(a), lambda a, b: abs(a)), (xpu.add, np.add),
         (lambda a, b: xpu.matmul(a, flipper), lambda a, b: a @ flip)]
def work(seed):
    choose = random.Random(seed)
    for _ in range(8):
        arrays = np.random.default_rng(seed).integers(-9, 9, (4, 96, 96)).astype(np.float32)
        pool = [(xpu.from_numpy(array), array) for array in arrays]
        for _ in range(100):
            (a, a_array), (b, b_array) = choose.choices(pool, k=2)
            ours, numpys = choose.choice(steps)
            with choose.choice(streams):
                pool[choose.randrange(4)] = ours(a, b), numpys(a_array, b_array)
        for tensor, array in pool:
            with choose.choice(streams):
                np.testing.assert_array_equal(tensor.numpy(), array)
        if seed == 0: xpu.set_log_level(choose.choice(["OFF", "WARN", "DEBUG"]))
with ThreadPoolExecutor(3) as threads:
    list(threads.map(work, range(3)))
print(xpu.memory_allocated() == flip.nbytes)
"""
    assert job.run(PRELUDE + program, env={"OPENBLAS_NUM_THREADS": 1}).stdout == "True\n"


# Large, so that a second thread gets its turn on a busy machine too.
@pytest.mark.parametrize(
    ("call", "dtype", "side", "times"),
    [
        ("matmul(x, x)", "float32", 2500, 4),
        ("matmul(x, x)", "float64", 1500, 4),
        ("abs(x)", "float32", 8000, 16),
    ],
)
def test_cores_limits_the_threads_that_work_and_only_on_its_stream(job, call, dtype, side, times):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("a limit of one core shows only on two or more")
    program = f"""
from pathlib import Path
x = xpu.from_numpy(np.ones(({side}, {side}), "{dtype}"))
def cpu_times():
    return {{task.name: int((task / "schedstat").read_text().split()[0])
            for task in Path("/proc/self/task").iterdir()}}
def busiest_threads_share(stream):
    with stream:
        xpu.{call}
        xpu.synchronize()
        before = cpu_times()
        for _ in range({times}): xpu.{call}
        xpu.synchronize()
    used = [now - before.get(task, 0) for task, now in cpu_times().items()]
    return max(used) / sum(used)
for stream in xpu.stream("all"), xpu.stream("one", cores=1), xpu.stream("all"):
    print(busiest_threads_share(stream))
"""
    result = job.run(PRELUDE + program, level="", env={"OPENBLAS_NUM_THREADS": 1})
    before, limited, after = map(float, result.stdout.split())
    assert max(before, after) < 0.85 < limited


def test_a_stall_names_the_launch_that_is_running_among_many(job):
    program = """
small, large = ones(2), ones(5000, 5000)
with xpu.stream("busy", cores=1):
    xpu.matmul(x, x)
    for _ in range(10): xpu.relu(small)
    xpu.matmul(large, large)
    for _ in range(10): xpu.relu(small)
pylog.configure(stall_seconds=0.5)
xpu.synchronize()
"""
    job.run(SLOW + program, level="WARN")
    stalled = [r.fields for r in job.records() if "stalled_s" in r.fields]
    assert any(each.get("inputs") == ["f32[5000,5000]"] * 2 for each in stalled), stalled


@pytest.mark.parametrize(
    ("complaint", "label", "options"),
    [
        ("cannot be empty", "", {}),
        ("cores must be from 1", "none", {"cores": 0}),
        ("cores must be from 1", "many", {"cores": 100_000}),
        ("was made with priority=0, cores=all", "default", {"parallel": True}),
    ],
)
def test_a_bad_stream_is_refused(complaint, label, options):
    with pytest.raises(ValueError, match=complaint):
        xpu.stream(label, **options)

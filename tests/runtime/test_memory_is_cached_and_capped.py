"""The allocator reuses blocks, keeps to its cap, and logs both."""

PRELUDE = """
import numpy as np
from pylog import xpu
MB = 2**20
def megabytes(count): return xpu.from_numpy(np.ones(count * MB // 4, np.float32))
def usage(): return xpu.memory_allocated() // MB, xpu.memory_reserved() // MB
"""
MB = 2**20


def test_a_freed_block_is_reused_until_the_cache_is_emptied(job):
    job.run(
        PRELUDE
        + """
megabytes(2)
assert usage() == (0, 2)
kept = megabytes(2)
assert usage() == (2, 2)
megabytes(1)
xpu.empty_cache()
assert usage() == (2, 2)
assert kept.numpy().all()
del kept
""",
        level="INFO",
        component="MEMORY",
    )
    assert [(r.message, r.fields["bytes"] / MB, r.fields["live"] / MB) for r in job.records()] == [
        ("alloc", 2, 2),
        ("free", 2, 0),
        ("alloc", 2, 2),
        ("alloc", 1, 3),
        ("free", 1, 2),
        ("empty_cache", 1, 2),
        ("free", 2, 0),
    ]
    assert job.records()[0].fields["ptr"] == job.records()[2].fields["ptr"]


def test_at_the_cap_the_cache_is_emptied_with_a_warning(job):
    job.run(
        PRELUDE
        + """
xpu.set_memory_cap(4 * MB)
megabytes(3)
assert megabytes(2).numpy().all()
assert usage() == (0, 2)
""",
        level="WARN",
    )
    (retry,) = job.records()
    assert (retry.level, retry.component, retry.message) == ("WARN", "MEMORY", "retry")
    assert [retry.fields[name] / MB for name in ("bytes", "reserved", "cap")] == [2, 3, 4]


def test_a_failed_retry_is_an_error_that_the_program_survives(job):
    result = job.run(
        PRELUDE
        + """
xpu.set_memory_cap(4 * MB)
kept = megabytes(3)
try:
    xpu.relu(kept)
except MemoryError as error:
    print(error)
xpu.set_memory_cap(None)
assert xpu.get_memory_cap() > 4 * MB
assert xpu.relu(kept).numpy().all()
""",
        level="WARN",
    )
    assert result.stdout.startswith("relu(f32[786432]): out of memory on xpu:0: 3145728 bytes")
    assert [(r.level, r.component, r.message) for r in job.records()] == [
        ("WARN", "MEMORY", "retry"),
        ("ERR", "MEMORY", "out_of_memory"),
        ("ERR", "OPS", "relu"),
    ]


def test_cached_blocks_do_not_get_round_a_lowered_cap(job):
    result = job.run(
        PRELUDE
        + """
megabytes(3)
xpu.set_memory_cap(MB)
try:
    megabytes(3)
except MemoryError:
    print(usage())
"""
    )
    assert result.stdout == "(0, 0)\n"


def test_the_device_itself_can_run_out(job):
    result = job.run(
        PRELUDE
        + """
xpu.set_memory_cap(2**60)
row = megabytes(16)
try:
    xpu.add(row, row.reshape((-1, 1)))
except MemoryError:
    print(usage())
""",
        level="WARN",
        component="MEMORY",
    )
    assert result.stdout == "(16, 16)\n"
    assert [record.message for record in job.records()] == ["retry", "out_of_memory"]


def test_a_convolutions_weights_are_reordered_once_and_freed_with_them(job):
    program = """
image = xpu.from_numpy(np.ones((1, 32, 8, 8), np.float32))
for value in 1, 2:
    before = xpu.memory_allocated()
    weight = xpu.from_numpy(np.full((32, 32, 3, 3), value, np.float32))
    for label in "abc":
        with xpu.stream(label):
            assert (xpu.conv2d(image, weight).numpy() == value * 288).all()
    assert xpu.memory_allocated() >= before + 2 * 32 * 288 * 4
    if value == 2:
        xpu.empty_cache()
        assert xpu.memory_allocated() == before + 32 * 288 * 4
    del weight
    assert xpu.memory_allocated() == before
"""
    job.run(PRELUDE + program, level="DEBUG", component="OPS/dnnl")
    reordered = [r.fields["inputs"] for r in job.records() if r.message == "reorder"]
    assert reordered.count(["f32[32,32,3,3]"]) == 2

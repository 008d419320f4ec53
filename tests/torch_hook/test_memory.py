"""Allocations, frees, failures, and each optimizer step's peak."""

import subprocess
from pathlib import Path

from support.records import messages

PROGRAMS = Path(__file__).parent / "programs"


def test_each_allocation_and_free_has_the_bytes_live(job, script, logged):
    code = """
    early = torch.empty(50)
    torch.xpu.set_log_level("INFO")
    kept = [torch.empty(100), torch.empty(10)]
    print(hex(kept[0].data_ptr()))
    del early
    thread = threading.Thread(target=kept.pop, args=[0]); thread.start(); thread.join()
    """
    address = job.run(script(code), level="").stdout.strip()
    memory = logged("MEMORY")
    assert [(r.message, r.fields["bytes"], r.fields["live"]) for r in memory[:3]] == [
        ("alloc", 400, 400),
        ("alloc", 40, 440),
        ("free", 400, 40),
    ]
    assert memory[0].fields["ptr"] == memory[2].fields["ptr"] == address


def test_a_failed_allocation_names_the_largest_blocks_and_their_makers(job, script):
    code = """
    kept = [torch.ones(1000), torch.zeros(3000), *(torch.rand(10) for _ in range(20))]
    torch.empty(2**60, dtype=torch.uint8)
    """
    result = job.run(script(code), status=1, level="WARN", component="MEMORY")
    assert "can't allocate memory" in result.stderr
    (error,) = job.records()
    assert (error.level, error.message) == ("ERR", "out of memory")
    assert (error.fields["bytes"], error.fields["live"]) == (2**60, 16800)
    assert error.fields["op"] == "aten::empty"
    assert error.fields["largest"] == [
        "12000 bytes from aten::zeros",
        "4000 bytes from aten::ones",
        *["40 bytes from aten::rand"] * 8,
    ]


def test_the_recipe_for_long_jobs_gives_one_record_a_step(job, script, logged):
    code = """
    weight = torch.ones(1, requires_grad=True)
    optimizer = torch.optim.SGD([weight])
    for size, pause in (1000, 0), (50_000, 0.2), (2000, 0):
        torch.empty(size, dtype=torch.uint8)
        time.sleep(pause)
        optimizer.step()
    """
    job.run(script(code), level="WARN", component="ALL;RUNTIME=INFO")
    assert {record.component for record in job.records()} == {"RUNTIME"}
    steps = [record.fields for record in logged("RUNTIME/step")]
    assert [(s["iter"], s["peak"]) for s in steps] == [(1, 1004), (2, 50_004), (3, 2004)]
    assert steps[1]["dur_us"] >= 200_000


def test_the_hook_keeps_nothing_for_operators_that_have_ended(job, script):
    code = """
    def resident_pages(operators):
        for _ in range(operators):
            with torch._C._profiler._RecordFunctionFast("range"):
                x + x
        return int(open("/proc/self/statm").read().split()[1])
    x = torch.ones(4)
    before = resident_pages(50_000)
    print((resident_pages(500_000) - before) * os.sysconf("SC_PAGE_SIZE"))
    """
    assert int(job.run(script(code), rotate_size=1, rotate_count=1).stdout) < 2**20


def test_a_caching_allocators_trace_becomes_records(job, script, logged):
    """With a stand-in for libc10_xpu, which replays entries of PyTorch's own type."""
    flags = job.run(script("from pylog.torch_hook import build; print(*build.torch_flags())"))
    library = ["-shared", "-fPIC", "-o", job.folder / "libc10_xpu.so", *flags.stdout.split()]
    subprocess.run(["c++", PROGRAMS / "xpu_stand_in.cpp", *library], check=True)
    code = """
    import ctypes
    torch.xpu._is_compiled = lambda: True
    torch.xpu.is_initialized = lambda: True
    torch.xpu.device_count = lambda: 0
    torch.xpu.set_log_level("DEBUG")
    ctypes.CDLL("libc10_xpu.so").replay()
    """
    env = {"LIBRARY_PATH": job.folder, "LD_LIBRARY_PATH": job.folder}
    assert job.run(script(code), level="", env=env).stderr == ""
    memory = logged("MEMORY")
    assert messages(memory) == ["reserve", "alloc", "out of memory", "free", "release"]
    assert {record.fields["device"] for record in memory} == {"xpu:1"}
    assert [record.fields.get("live") for record in memory] == [None, 512, 512, 0, None]
    assert memory[2].fields["largest"] == ["512 bytes from no operator"]

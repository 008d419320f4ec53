"""The header-only helpers, and `pylog run --sycl` on programs that know nothing of us."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from support import cpp, processes

ROOT = Path(__file__).parents[2]
RUN_SYCL = (sys.executable, "-m", "pylog", "run", "--sycl", "--")
# Intel's wheel registers its CPU driver nowhere.
DRIVER = {"OCL_ICD_FILENAMES": f"{sys.prefix}/lib/libintelocl.so"}


def build(source, folder):
    flags = processes.run([sys.executable, "-m", "xpurt", "--cflags", "--sycl"], folder).stdout
    return cpp.build(source, folder / source.stem, "-O0", *shlex.split(flags))


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return build(ROOT / "samples" / "own_sycl.cpp", tmp_path_factory.mktemp("sample"))


def test_the_helpers_log_each_launch_and_its_device_time(job, sample):
    assert job.run([sample], level="DEBUG", env=DRIVER).stdout == "256\n"
    fill, matmul, wait = (r for r in job.records() if "timed" in r.fields)
    assert [(r.level, r.sub, r.message) for r in (fill, matmul, wait)] == [
        ("INFO", "sycl", "fill_with_twos"),
        ("INFO", "dnnl", "matmul"),
        ("INFO", "sycl", "synchronize"),
    ]
    assert matmul.fields["inputs"] == ["f32[64,64]"] * 2
    assert matmul.fields["implementation"]
    kernels = {r.fields["launch"]: r.fields for r in job.records() if r.message == "kernel"}
    assert kernels.keys() == {fill.fields["launch"], matmul.fields["launch"]}
    assert kernels[matmul.fields["launch"]]["device_us"] > 0


def test_with_logging_off_the_helpers_only_do_the_work(job, sample):
    assert job.run([sample], level="", env=DRIVER).stdout == "256\n"
    assert not job.log.exists()
    assert b"libxpurt" not in sample.read_bytes()


def test_the_helpers_pass_errors_on_and_never_wait(job):
    program = build(Path(__file__).with_name("awkward_submissions.cpp"), job.folder)
    assert job.run([program], level="DEBUG", env=DRIVER).stdout == "mine\nonednn\n"
    assert [(r.level, r.message) for r in job.records()] == [
        ("INFO", "held"),
        ("INFO", "copy"),
        ("ERR", "throws"),
        ("ERR", "eltwise"),
        ("DEBUG", "kernel"),
        ("DEBUG", "kernel"),
        ("INFO", "synchronize"),
    ]
    _, copy, throws, _, kernel, *_ = (record.fields for record in job.records())
    assert (copy["bytes"], throws["reason"]) == (4, "mine")
    assert "submit_us" in kernel
    assert "device_us" not in kernel


def test_an_unmodified_dpnp_script_gives_operators_memory_and_queues(job):
    script = ROOT / "samples" / "dpnp_script.py"
    assert job.run([*RUN_SYCL, sys.executable, script], env=DRIVER).stdout == "999000.0\n"
    records = job.records()
    assert {record.level for record in records} == {"INFO"}
    queues = {r.fields["queue"] for r in records if r.message == "create_queue"}
    (arange,) = (r for r in records if r.message.endswith("::linear_sequence_step_kernel"))
    assert (arange.component, arange.fields["device"]) == ("OPS", "sycl:0")
    assert arange.fields["queue"] in queues
    assert {"device", "build"} <= {r.message for r in records if r.component == "RUNTIME"}

    memory = [r for r in records if r.component == "MEMORY" and r.fields["device"] == "sycl:0"]
    assert (memory[0].message, memory[0].fields["bytes"]) == ("alloc", 4000)
    live = 0
    for record in memory:
        live += record.fields["bytes"] * (1 if record.message == "alloc" else -1)
        assert record.fields["live"] == live
    assert live == 0


def test_a_cpp_program_is_traced_beside_its_own_records(job, sample):
    assert job.run([*RUN_SYCL, sample], env=DRIVER, level="DEBUG").stdout == "256\n"
    records = job.records()
    shared = [r.fields["bytes"] for r in records if r.fields.get("kind") == "shared"]
    assert 2 * 64 * 64 * 4 in shared
    assert any(r.fields["in_order"] for r in records if r.message == "create_queue")
    assert {"fill usm", "fill_with_twos", "host task", "destroy_queue"} <= set(job.messages())


def test_a_refused_allocation_is_an_error_record(job):
    program = """
import dpctl.memory
try: dpctl.memory.MemoryUSMDevice(2**50)
except dpctl.memory.USMAllocationError: print("refused")
"""
    result = job.run([*RUN_SYCL, *processes.python(program)], env=DRIVER, level="ERR")
    assert result.stdout == "refused\n"
    assert [(r.message, r.fields["bytes"]) for r in job.records()] == [("out_of_memory", 2**50)]


def test_the_users_own_subscribers_and_layers_are_kept(job):
    env = {"XPTI_SUBSCRIBERS": "/opt/theirs.so", "UR_ENABLE_LAYERS": "UR_LAYER_TRACING"}
    subscribers, layers = job.run([*RUN_SYCL, "printenv", *env], env=env).stdout.split("\n")[:2]
    assert re.fullmatch(r"/opt/theirs\.so,/.*/libxpurt_subscriber\.so", subscribers)
    assert layers == "UR_LAYER_TRACING"


def test_the_manuals_examples_are_real(job):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/runtime.md").read_text(), re.DOTALL)
    assert job.run("\n".join(examples)).stderr == ""
    assert {"default", "prefetch"} <= {record.fields.get("stream") for record in job.records()}
    (excerpt,) = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/sycl.md").read_text(), re.DOTALL)
    source = "".join((ROOT / "samples" / "own_sycl.cpp").read_text().split())
    assert all("".join(line.split()) in source for line in excerpt.splitlines())

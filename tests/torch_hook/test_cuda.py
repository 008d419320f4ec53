"""On a real NVIDIA GPU, with a CUDA build of PyTorch."""

import json
import signal

import pytest
import torch

from support.records import messages

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")

TRAINING = """
import hashlib, json
from torch.profiler import profile
torch.manual_seed(0)
layer = torch.nn.TransformerEncoderLayer(64, 4, 128, dropout=0.0, batch_first=True)
model = torch.nn.TransformerEncoder(layer, 2).cuda()
optimizer = torch.optim.AdamW(model.parameters())
batch = torch.randn(4, 16, 64, device="cuda")
def step():
    optimizer.zero_grad()
    model(batch).square().mean().backward()
    optimizer.step()
def digest():
    values = torch.cat([p.detach().flatten() for p in model.parameters()])
    return hashlib.sha256(values.cpu().numpy()).hexdigest()
"""


def on_gpu(records):
    return [record for record in records if record.fields.get("device") == "cuda:0"]


def test_an_operators_time_is_its_launch_and_says_so(job, script, logged):
    code = """
    a = torch.randn(16384, 16384, device="cuda")
    a @ a; torch.cuda.synchronize()
    start = time.perf_counter(); a @ a; torch.cuda.synchronize()
    print((time.perf_counter() - start) * 1e6)
    """
    result = job.run(script(code))
    assert result.stderr == ""
    product = [r for r in on_gpu(logged("OPS")) if r.message == "aten::matmul"][-1]
    assert product.fields["timed"] == "launch"
    assert product.fields["dur_us"] < float(result.stdout) / 2
    (device,) = on_gpu(logged("RUNTIME/device"))
    assert device.fields["name"] == torch.cuda.get_device_name(0)


@pytest.mark.parametrize("allocator", ["", "expandable_segments:True"])
def test_memory_equals_the_allocators_own_count(job, script, logged, allocator):
    code = """
step(); step()
stats = torch.cuda.memory_stats()
print(stats["requested_bytes.all.current"], stats["requested_bytes.all.peak"], flush=True)
os._exit(0)
"""
    result = job.run(script(TRAINING + code), env={"PYTORCH_CUDA_ALLOC_CONF": allocator})
    job.settle()
    live, peak = map(int, result.stdout.split())
    counted = [record.fields["live"] for record in on_gpu(logged("MEMORY"))]
    assert (counted[-1], max(counted)) == (live, peak)
    assert max(step.fields["peak"] for step in on_gpu(logged("RUNTIME/step"))) == peak


def test_training_equals_the_profile_and_its_result_is_unchanged(job, script, logged):
    code = """
step()
with profile() as profiler:
    torch.xpu.set_log_level(sys.argv[1])
    step()
    torch.xpu.set_log_level("OFF")
events = profiler.profiler.kineto_results.events()
print(json.dumps([digest(), sorted(e.name() for e in events if e.name().startswith("aten::"))]))
"""
    off, _ = json.loads(job.run([*script(TRAINING + code), "OFF"], level="").stdout)
    on, profiled = json.loads(job.run([*script(TRAINING + code), "DEBUG"], level="").stdout)
    assert on == off
    assert sorted(messages(logged("OPS/aten"))) == profiled
    assert len(profiled) > 400


def test_running_out_of_memory_names_the_largest_block(job, script, logged):
    code = """
    kept = torch.ones(2**20, device="cuda")
    torch.empty(2**42, dtype=torch.uint8, device="cuda")
    """
    assert "OutOfMemoryError" in job.run(script(code), status=1, level="WARN").stderr
    (error,) = logged("MEMORY")
    assert (error.message, error.fields["device"]) == ("out of memory", "cuda:0")
    assert (error.fields["bytes"], error.fields["live"]) == (2**42, 2**22)
    assert error.fields["largest"] == [f"{2**22} bytes from aten::ones"]


def test_a_kill_while_waiting_for_the_device_is_named_with_its_memory(job, script):
    code = """
    kept = torch.ones(1000, device="cuda")
    signal.alarm(2)
    torch.cuda._sleep(10**10)
    kept.cpu()
    """
    job.run(script(code), status=-signal.SIGALRM, level="WARN")
    job.wait_for("unfinished")
    death = job.records()[-1]
    assert "aten::to" in death.message
    assert (death.fields["inputs"], death.fields["device_live"]) == (["f32[1000]"], 4000)


def test_the_nan_check_leaves_a_graph_capture_alone(job, script, logged):
    code = """
    x = torch.ones(4, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = x * 2
    x.fill_(3)
    graph.replay()
    print(y.tolist())
    (-x).log()
    """
    result = job.run(script(code), check_nan=1)
    assert result.stdout == "[6.0, 6.0, 6.0, 6.0]\n"
    errors = [record for record in logged("OPS") if record.level == "ERR"]
    assert messages(on_gpu(errors)) == ["first NaN or infinity: aten::log"]


def test_a_compiled_model_with_cuda_graphs(job, script, logged):
    code = """
    model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.GELU()).cuda()
    compiled = torch.compile(model, mode="reduce-overhead")
    x = torch.randn(4, 8, device="cuda")
    with torch.no_grad():
        for _ in range(4):
            torch.testing.assert_close(compiled(x), model(x))
    """
    assert "ipex-log" not in job.run(script(code), level="DEBUG", timeout=300).stderr
    assert "captured" in messages(logged("SYNGRAPH/capture"))
    assert any("triton" in record.fields["text"] for record in logged("SYNGRAPH/code"))


def test_nccl_collectives_are_numbered(job, script, logged):
    code = """
    group = torch.distributed
    group.init_process_group("nccl", f"file://{os.getcwd()}/store", rank=0, world_size=1)
    for _ in range(2):
        group.all_reduce(torch.ones(3, device="cuda"))
    torch.cuda.synchronize()
    group.destroy_process_group()
    """
    job.run(script(code), env={"NCCL_SOCKET_IFNAME": "lo"})
    calls = [record for record in logged("OPS/c10d") if record.message == "c10d::allreduce_"]
    assert [(r.fields["seq"], r.fields["timed"]) for r in calls] == [(1, "launch"), (2, "launch")]


def test_another_allocator_costs_one_warning_and_only_the_memory(job, script, logged):
    env = {"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"}
    result = job.run(script('torch.ones(4, device="cuda") + 1'), env=env)
    assert result.stderr.count("cuda memory is not logged") == 1
    assert "aten::add" in messages(on_gpu(logged("OPS")))

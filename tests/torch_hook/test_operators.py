"""What each level shows of operators, and what is left when one fails, hangs or dies."""

import signal

from support import processes
from support.records import messages

CRASH = """
import ctypes, mmap
memory = mmap.mmap(-1, 4096)
lost = torch.frombuffer(memory, dtype=torch.float32, count=6).view(2, 3)
kept = torch.ones(1000)
ctypes.CDLL(None).munmap(ctypes.c_void_p(lost.data_ptr()), 4096)
lost + torch.ones(3)
"""


def test_info_has_the_outermost_operators_also_inside_ranges(job, script, logged):
    code = """
    weight = torch.ones(3, 2, requires_grad=True)
    with torch.profiler.record_function("forward"):
        loss = torch.nn.functional.linear(torch.ones(4, 2), weight).sum()
    loss.backward()
    torch.optim.SGD([weight], foreach=True).step()
    loss.neg()
    """
    job.run(script(code))
    operators = logged("OPS")
    assert {(r.level, r.sub, r.fields["depth"]) for r in operators} == {("INFO", "aten", 0)}
    found = {r.message: (r.fields["inputs"], r.fields.get("in")) for r in operators}
    assert found["aten::linear"] == (["f32[4,2]", "f32[3,2]"], "forward")
    assert found["aten::mm"] == (["f32[3,4]", "f32[4,2]"], "MmBackward0")
    assert found["aten::_foreach_add_"] == ([["f32[3,2]"]] * 2, "Optimizer.step#SGD.step")
    assert found["aten::neg"] == (["f32[]"], None)
    assert "aten::matmul" not in found
    assert all(r.fields["dur_us"] > 0 and r.fields["device"] == "cpu" for r in operators)


def test_a_range_that_ends_out_of_order_or_elsewhere_is_forgotten(job, script, logged):
    code = """
    x = torch.ones(1)
    a, b = torch.profiler.record_function("a"), torch.profiler.record_function("b")
    a.__enter__(); b.__enter__(); a.__exit__(None, None, None)
    x.sin()
    thread = threading.Thread(target=b.__exit__, args=[None] * 3); thread.start(); thread.join()
    x.cos()
    """
    job.run(script(code))
    assert [r.fields.get("in") for r in logged("OPS")] == [None, "b", None]


def test_debug_adds_inner_operators_and_the_python_stack(job, script, logged):
    code = """def forward(x):
        return torch.nn.ReLU()(x)\nforward(torch.ones(2))"""
    command = script(code, name="mödel_模型_🙂.py")
    job.run(command, level="DEBUG")
    inner, outer = logged("OPS")[-2:]
    assert (inner.level, inner.message, inner.fields["depth"]) == ("DEBUG", "aten::clamp_min", 1)
    assert (outer.level, outer.message) == ("INFO", "aten::relu")
    assert inner.fields["at"] == outer.fields["at"] == f"{command[1]}:3"
    assert outer.fields["stack"] == [f"{command[1]}:3", f"{command[1]}:4"]


def test_trace_marks_entry_and_exit(job, script, logged):
    job.run(script("torch.ones(2).relu()"), level="TRACE")
    assert messages(r for r in logged("OPS") if r.level == "TRACE")[-4:] == [
        "enter aten::relu",
        "enter aten::clamp_min",
        "exit aten::clamp_min",
        "exit aten::relu",
    ]


def test_an_operator_that_throws_is_one_error(job, script):
    code = "torch.nn.functional.linear(torch.ones(2, 3), torch.ones(4, 5, dtype=torch.half))"
    assert "RuntimeError" in job.run(script(code), status=1, level="WARN").stderr
    (error,) = job.records()
    assert (error.level, error.message, error.fields["error"]) == ("ERR", "aten::linear", True)
    assert error.fields["inputs"] == ["f32[2,3]", "f16[4,5]"]


def test_a_segfault_at_warn_ends_the_log_with_the_operator(job, script):
    job.run(script(CRASH), status=-signal.SIGSEGV, level="WARN")
    job.settle()
    (last,) = job.records()
    assert (last.level, last.message) == ("ERR", "unfinished: aten::add")
    assert last.fields["inputs"] == ["f32[2,3]", "f32[3]"]
    assert last.fields["live"] == last.fields["peak"] == 4 * (1000 + 3 + 6)


def test_a_custom_operator_that_hangs_and_is_killed_shows_the_memory(job, script):
    code = """
    library = torch.library.Library("mine", "DEF")
    library.define("hang(Tensor x) -> ()")
    library.impl("hang", lambda x: time.sleep(60), "CPU")
    torch.empty(5000, dtype=torch.uint8)
    torch.ops.mine.hang(torch.empty(100, dtype=torch.uint8))
    """
    process = job.start(script(code), level="WARN", component="OPS/mine", stall_seconds=0.3)
    processes.wait_until(lambda: job.log.exists() and "stalled" in job.log.read_text(), 60)
    process.kill()
    job.settle()
    assert job.messages() == ["stalled: mine::hang", "unfinished: mine::hang"]
    assert [(r.fields["live"], r.fields["peak"]) for r in job.records()] == [(100, 5000)] * 2


def test_odd_tensors_are_described_without_being_asked(job, script, logged):
    code = """
    class Secretive(torch.Tensor):
        __torch_function__ = torch._C._disabled_torch_function_impl
        @classmethod
        def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
            print(operator)
            return torch.ones(1)

    secretive = torch.Tensor._make_wrapper_subclass(
        Secretive, (7,), dispatch_sizes_strides_policy="sizes", dispatch_device=True)
    rows = [torch.ones(2, 3), torch.ones(4, 3)]
    odd = [secretive, torch.nested.nested_tensor(rows), torch.eye(3).to_sparse(),
           torch.nested.nested_tensor(rows, layout=torch.jagged), torch.ones(5, device="meta"),
           torch.ones(2, dtype=torch.cfloat).conj(), torch.ones(0, 2), torch.ones(2, 2).to_mkldnn()]
    for tensor in odd:
        with torch.profiler.record_function("odd"):
            torch.ops.aten.clone(tensor)
    torch.vmap(torch.func.grad(torch.sin))(torch.ones(3))
    torch.ones(3, 3)[:, torch.tensor([1])]
    torch.stack([torch.full((1,), 31337.5)] * 1030)
    """
    quiet = job.run(script(code), level="")
    loud = job.run(script(code), check_nan=1)
    assert loud.stdout == quiet.stdout
    operators = logged("OPS")
    clones = [r.fields for r in operators if r.fields.get("in") == "odd"]
    assert [fields["inputs"][0] for fields in clones] == [
        *("f32[7]", "f32[?]", "f32[3,3]", "f32[?]", "f32[5]", "c64[2]", "f32[0,2]", "f32[2,2]")
    ]
    assert clones[4]["device"] == "meta"
    inputs = {r.message: r.fields["inputs"] for r in operators}
    assert inputs["aten::index"] == ["f32[3,3]", ["i64[1]"]]
    assert inputs["aten::stack"] == [["f32[1]"] * 1024 + ["+6 more"]]
    assert "31337.5" not in job.log.read_text()


def test_fake_tensors_leave_no_record(job, script, logged):
    code = """
    from torch._subclasses import FakeTensorMode
    with FakeTensorMode():
        torch.ones(3).softmax(0)
    torch.zeros(1)
    """
    job.run(script(code))
    assert messages(logged("OPS")) == ["aten::zeros"]


def test_forks_while_other_threads_run_operators(job, script, logged):
    code = """
    torch.set_num_threads(1)
    stop = threading.Event()
    def churn():
        while not stop.is_set():
            torch.empty(8)
    thread = threading.Thread(target=churn); thread.start()
    for _ in range(30):
        if (child := os.fork()) == 0:
            torch.xpu.set_log_level("DEBUG")
            torch.zeros(1)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
    stop.set(); thread.join()
    """
    job.run(script(code), level="WARN")
    assert len({r.pid for r in logged("OPS") if r.message == "aten::zeros"}) == 30


def test_an_accelerators_duration_is_marked_as_the_launchs(job, script):
    """This build has no such device, so the operator fails; its record is made all the same."""
    job.run(script("torch.ones(1); torch.ops.aten.empty([1], device='vulkan:1')"), status=1)
    cpu, other = [record.fields for record in job.records() if record.component == "OPS"]
    assert "timed" not in cpu
    assert (other["device"], other["timed"]) == ("vulkan:1", "launch")


def test_the_exception_that_ends_a_checkpoints_recomputation_is_no_error(job, script, logged):
    code = """
    from torch.utils.checkpoint import checkpoint
    model = torch.nn.Sequential(torch.nn.ReLU(), torch.nn.Linear(2, 2))
    checkpoint(model, torch.ones(3, 2, requires_grad=True), use_reentrant=False).sum().backward()
    """
    job.run(script(code), level="DEBUG")
    assert messages(logged("OPS")).count("aten::linear") == 2
    assert {record.level for record in job.records()} == {"DEBUG", "INFO"}


def test_tracers_and_autocast_give_the_same_results_under_the_hook(job, script, logged):
    code = """
    from torch.fx.experimental.proxy_tensor import make_fx
    torch.manual_seed(0)
    model, x = torch.nn.Conv2d(3, 4, 3), torch.rand(1, 3, 4, 4)
    print(torch.jit.trace(model, x).code, make_fx(model)(x).code)
    print(torch.export.export(model, (x,)).graph)
    with torch.autocast("cpu"):
        print(model(x).tolist())
    """
    quiet = job.run(script(code), level="")
    assert job.run(script(code), level="TRACE", check_nan=1).stdout == quiet.stdout
    assert "aten::conv2d" in messages(logged("OPS"))

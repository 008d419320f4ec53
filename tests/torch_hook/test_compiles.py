"""What torch.compile does is in SYNGRAPH, and logging changes none of it."""

import pytest

from support.records import messages

BREAK_AND_RECOMPILE = """
@torch.compile(backend="aot_eager")
def model(x):
    y = x.sin()
    print("a graph break")
    return y * 2
torch._logging.set_logs()
torch._dynamo.reset()
model(torch.ones(4))
model(torch.ones(4, dtype=torch.float64))
"""


def test_captures_passes_breaks_and_recompiles(job, script, logged):
    assert "ipex-log" not in job.run(script(BREAK_AND_RECOMPILE)).stderr
    captures = logged("SYNGRAPH/capture")
    assert [(r.fields["compile_id"], r.fields["ops"]) for r in captures] == [
        *(("0/0", 1), ("1/0", 1), ("0/1", 1), ("1/1", 1))
    ]
    assert captures[0].fields["function"] == "model"
    passes = logged("SYNGRAPH/backend_compile")
    assert [record.fields["dur_us"] > 0 for record in passes] == [True] * 4

    graph_break = logged("SYNGRAPH/graph_break")[0]
    assert (graph_break.level, graph_break.fields["at"]) == ("WARN", f"{job.folder}/main.py:6")
    assert "`print`" in graph_break.fields["reason"]
    recompile = logged("SYNGRAPH/recompile")[0]
    assert recompile.level == "WARN"
    assert "dtype mismatch" in recompile.fields["reason"]
    assert logged("SYNGRAPH/graph") == []


def test_operators_that_only_trace_are_left_out(job, script, logged):
    job.run(script(BREAK_AND_RECOMPILE), component="OPS")
    assert messages(logged("OPS")) == ["aten::ones", "aten::sin", "aten::mul"] * 2


def test_debug_has_graphs_and_generated_code(job, script, logged):
    code = "torch.compile(lambda a, b: a @ b)(torch.ones(8, 8), torch.ones(8, 8))"
    env = {"TORCHINDUCTOR_CACHE_DIR": job.folder / "inductor"}
    job.run(script(code), level="DEBUG", env=env, timeout=300)
    graphs = {record.message: record.fields["text"] for record in logged("SYNGRAPH/graph")}
    assert "aten.mm" in graphs["aot_inference_graph"]
    assert "aten.mm" in graphs["inductor_post_grad_graph"]
    (generated,) = logged("SYNGRAPH/code")
    assert "extern_kernels.mm" in generated.fields["text"]
    assert logged("SYNGRAPH/pass.post_grad_passes.remove_noop_ops")[0].fields["dur_us"] > 0


def test_operators_are_logged_again_after_a_compile_fails(job, script, logged):
    code = """
    def backend(graph, inputs):
        raise ValueError("no such luck")
    try:
        torch.compile(lambda x: x.sin(), backend=backend)(torch.ones(2))
    except torch._dynamo.exc.BackendCompilerFailed:
        torch.zeros(2)
    """
    job.run(script(code))
    assert messages(logged("OPS")) == ["aten::ones", "aten::zeros"]
    (failure,) = logged("SYNGRAPH/capture")
    assert failure.level == "WARN"
    assert "no such luck" in failure.fields["reason"]


@pytest.mark.parametrize("whole", [False, True])
def test_a_compiled_optimizer_makes_the_same_graphs_with_logging_on(job, script, logged, whole):
    code = f"""
    from torch._dynamo.utils import counters

    class Unbroken(torch.optim.SGD):  # PyTorch's own optimizers break the graph on purpose
        @torch.no_grad()
        def step(self):
            model.weight.sub_(model.weight.grad)

    torch.manual_seed(0)
    model = torch.nn.Linear(2, 2)
    optimizer = (Unbroken if {whole} else torch.optim.Adam)(model.parameters(), lr=0.1)
    step = torch.compile(lambda: optimizer.step(), backend="aot_eager", fullgraph={whole})
    for _ in range(3):
        model(torch.ones(2)).sum().backward()
        step()
    print(model.weight.tolist(), counters["stats"], sum(counters["graph_break"].values()))
    """
    assert job.run(script(code)).stdout == job.run(script(code), level="").stdout
    assert not any("pylog" in r.fields.get("at", "") for r in logged("SYNGRAPH"))


def test_an_eager_optimizer_inside_a_compiled_function_has_its_steps(job, script, logged):
    code = """
    optimizer = torch.optim.SGD([torch.ones(1, requires_grad=True)])
    step = torch.compiler.disable(optimizer.step, recursive=False)
    torch.compile(lambda x: (x.sin(), step()), backend="eager")(torch.ones(1))
    """
    job.run(script(code))
    assert [record.fields["iter"] for record in logged("RUNTIME/step")] == [1]
    assert not any("pylog" in record.fields.get("at", "") for record in logged("SYNGRAPH"))

import time

import pytest
import torch
from torch._dynamo.exc import BackendCompilerFailed

aten = torch.ops.aten
X = torch.linspace(-1, 1, 6).view(2, 3)


def model(x):
    return (x.tanh() + x.tanh()).relu()


def names(backend):
    return [record.sub for record in backend.passes()]


def warnings(backend):
    found = backend.records("SYNGRAPH", level="WARN")
    return [(record.message, record.fields["reason"]) for record in found]


def retarget(module, old, new):
    for node in module.graph.find_nodes(op="call_function", target=old):
        node.target = new


def relu_to_abs(module):
    retarget(module, aten.relu.default, aten.abs.default)


def half_done(module):
    relu_to_abs(module)
    raise KeyError("no such node")


def changes_the_shape(module):
    retarget(module, aten.relu.default, aten.t.default)


def test_the_default_passes_are_logged_with_their_nodes_and_time(backend):
    backend.check(model, X)
    repeated = [
        "model_pruning",
        "constant_folding",
        "shape_optimization",
        "arithmetic_optimization",
        "common_subgraph_elimination",
    ]
    assert names(backend) == [*repeated * 2, "remapping", "layout_optimizer", "memory_optimization"]
    counts = [(r.fields["nodes_before"], r.fields["nodes_after"]) for r in backend.passes()]
    assert [after for _, after in counts[:-1]] == [before for before, _ in counts[1:]]
    assert all(r.fields["dur_us"] > 0 and r.fields["compile_id"] for r in backend.passes())


@pytest.mark.parametrize(
    ("options", "optimized"),
    [
        ({"disable_meta_optimizer": True}, False),
        ({"min_graph_nodes": 5}, False),
        ({"min_graph_nodes": " 4 "}, True),
    ],
)
def test_the_passes_can_be_skipped(backend, options, optimized):
    backend.check(model, X, **options)
    assert bool(backend.passes()) == optimized
    assert (backend.partitions() == ["tanh", "tanh", "add", "relu"]) != optimized


def test_order_and_iterations_decide_what_is_found(backend):
    def hidden_twins(x):
        return (x * 1).tanh() + x.tanh()

    def nodes_left(order, iterations):
        backend.check(hidden_twins, X, optimizers=order, meta_optimizer_iterations=iterations)
        return backend.passes()[-1].fields["nodes_after"]

    order = ["common_subgraph_elimination", "arithmetic_optimization"]
    assert nodes_left(order, "ONE") == 3
    assert names(backend) == order
    assert nodes_left(order, 2) == 2
    assert nodes_left("Arithmetic, common_subgraph_elimination", 1) == 2


def test_passes_after_remapping_still_give_the_right_result(backend):
    layer = torch.nn.Linear(3, 3)
    order = "memory,layout,remap,arithmetic,common_subgraph_elimination,constfold,pruning"
    backend.check(lambda x: (layer(x) * 1).relu() + layer(x).clone(), X, optimizers=order)
    assert not warnings(backend)


def test_custom_optimizers(backend):
    def add_one(module):
        module.register_buffer("one", torch.ones(3))
        output = module.graph.output_node()
        with module.graph.inserting_before(output):
            added = (*output.all_input_nodes, module.graph.get_attr("one"))
            output.args = ((module.graph.call_method("add", added),),)
        return torch.fx.GraphModule(module, module.graph)

    def retrace(module):
        return torch.fx.symbolic_trace(module)

    custom = [relu_to_abs, add_one, retrace]
    result = backend.compile(model, custom_optimizers=custom, meta_optimizer_iterations=1)(X)
    torch.testing.assert_close(result, 2 * X.tanh().abs() + 1)
    assert names(backend)[5:9] == ["relu_to_abs", "add_one", "retrace", "remapping"]


def test_a_failing_pass_is_skipped_or_raises(backend):
    backend.check(model, X, custom_optimizers=[half_done], meta_optimizer_iterations=1)
    assert warnings(backend) == [("half_done is skipped", "KeyError: 'no such node'")]
    assert "remapping" in names(backend)

    with pytest.raises(RuntimeError, match="half_done failed: KeyError"):
        backend.check(model, X, custom_optimizers=[half_done], fail_on_optimizer_errors="true")
    assert backend.records("SYNGRAPH", "half_done", "ERR")


def test_the_timeout_skips_the_remaining_passes(backend):
    def slow(module):
        time.sleep(0.06)

    options = {"optimizers": ["slow", "remapping"], "custom_optimizers": slow}
    backend.check(model, X, **options, meta_optimizer_timeout_ms=50)
    assert "remapping" not in names(backend)
    assert "meta_optimizer_timeout_ms=50" in warnings(backend)[0][1]


def test_verification(backend):
    broken = {"custom_optimizers": [changes_the_shape], "meta_optimizer_iterations": 1}
    backend.check(model, X, **broken)
    [(message, reason)] = warnings(backend)
    assert message == "every pass is undone"
    assert "[3, 2]" in reason

    backend.check(model, X, **broken, inter_optimizer_verifier_config={"structure_verifier": "ON"})
    assert [message for message, _ in warnings(backend)] == ["changes_the_shape is skipped"]

    unchecked = backend.compile(model, **broken, post_optimization_verifier_config="OFF")
    assert unchecked(X).shape == (3, 2)


def test_values_work_as_people_type_them(backend):
    backend.check(model, X, **{" Remapping": " \u201coff\u201d\r", "DEBUG_STRIPPER": "'On'"})
    assert "remapping" not in names(backend)
    assert "debug_stripper" in names(backend)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"loop_optimization": "OFF"}, "no option 'loop_optimization'"),
        ({"remaping": "ON"}, "did you mean remapping"),
        ({"remapping": "AGGRESSIVE"}, "remapping='AGGRESSIVE' is not valid"),
        ({"remapping": "maybe", "disable_meta_optimizer": True}, "remapping='maybe'"),
        ({"optimizers": ["loop"]}, "no pass 'loop'"),
        ({"optimizers": ["remapping"], "remapping": "OFF"}, "remapping is switched off"),
        ({"optimizers": ["remapping"], "debug_stripper": "ON"}, "debug_stripper is switched on"),
        ({"custom_optimizers": ["mine"]}, "a list of callables"),
        ({"meta_optimizer_iterations": 0}, "1 or more"),
        ({"min_graph_nodes": 2.5}, "min_graph_nodes=2.5"),
        (
            {"inter_optimizer_verifier_config": {"verification_timeout_in_ms": 1}},
            "no option 'verification_timeout_in_ms'",
        ),
    ],
)
def test_a_meaningless_option_is_refused_by_name(backend, options, complaint):
    with pytest.raises(BackendCompilerFailed, match=complaint):
        backend.compile(model, **options)(X)


def test_a_mode_is_refused(backend):
    with pytest.raises(BackendCompilerFailed, match="no mode='max-autotune'"):
        torch.compile(model, backend="pylog", mode="max-autotune")(X)

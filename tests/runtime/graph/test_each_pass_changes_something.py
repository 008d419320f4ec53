import pytest
import torch
from torch import nn

import pylog


def conv_and_norm():
    model = nn.Sequential(nn.Conv2d(4, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.Conv2d(16, 8, 3))
    model(torch.randn(8, 4, 8, 8) + 1)  # Gives the norm its statistics.
    return model.eval()


def second_call(backend, model, x, **options):
    compiled = backend.compile(model, **options)
    compiled(x)
    backend.forget()
    torch.testing.assert_close(compiled(x), model(x), rtol=1e-4, atol=1e-4)
    return [record.message for record in backend.records("OPS", level="INFO")]


def test_constant_folding(backend):
    model, x = conv_and_norm(), torch.randn(1, 4, 8, 8)
    on = second_call(backend, model, x, constant_folding="ON")
    assert on == ["to_device", "conv+bias+relu", "conv+bias", "to_host"]
    off = second_call(backend, model, x, constant_folding="OFF")
    assert off.count("to_device") == 9
    assert "conv+bias+batch_norm" in off


@pytest.mark.parametrize(
    ("name", "model", "nodes"),
    [
        ("model_pruning", lambda x: nn.functional.dropout(x, training=False).clone() + 1, (3, 1)),
        ("shape_optimization", lambda x: x.t().t().view(12).view(3, 4) + 1, (5, 1)),
        ("arithmetic_optimization", lambda x: (torch.neg(-x) * 1 + 0) ** 2, (5, 1)),
        ("common_subgraph_elimination", lambda x: x.tanh() * 2 + x.tanh() * 2, (5, 3)),
        ("remapping", lambda x: (x @ x.t()).relu().tanh(), (4, 2)),
    ],
)
def test_a_pass_removes_nodes_unless_it_is_off(backend, name, model, nodes):
    x = torch.randn(3, 4)
    backend.check(model, x)
    assert backend.nodes(name) == nodes
    off = {"disable_model_pruning": True} if name == "model_pruning" else {name: "OFF"}
    backend.check(model, x, **off)
    assert backend.passes()
    assert not backend.records("SYNGRAPH", name)


def test_random_operators_are_neither_merged_nor_folded(backend):
    def model(x):
        return x + (torch.empty_like(x).uniform_() - torch.empty_like(x).uniform_()), torch.rand(
            9
        ) * 2

    compiled = backend.compile(model)
    first, second = compiled(torch.zeros(9)), compiled(torch.zeros(9))
    assert first[0].count_nonzero() == 9
    assert not torch.equal(first[1], second[1])


def test_layout_optimizer_spares_the_memory_of_reorders(backend):
    model, x = conv_and_norm(), torch.randn(1, 4, 32, 32)

    def allocated(setting):
        second_call(backend, model, x, layout_optimizer=setting)
        return sum(r.fields["bytes"] for r in backend.records("MEMORY") if r.message == "alloc")

    assert allocated("ON") < allocated("OFF")
    backend.check(model, x)
    report = backend.records("SYNGRAPH", "layout_optimizer")[0].fields
    assert (report["values"], report["weights"]) == (1, 2)


def test_memory_optimization_lowers_the_peak(backend):
    model, x = nn.Sequential(*(nn.Softmax(i % 2) for i in range(10))), torch.randn(64, 64)

    def peak(setting):
        second_call(backend, model, x, memory_optimization=setting)
        live = [record.fields["live"] for record in backend.records("MEMORY", "")]
        return max(live) - live[-1]

    assert peak("ON") < 3 * x.nbytes
    assert peak("OFF") >= 11 * x.nbytes


def test_debug_stripper_drops_assertions_and_prints(backend, capfd):
    def model(x):
        torch.ops.aten._print("on the way")
        torch._assert_async((x > 0).all(), "not positive")
        return x + 1

    compiled = backend.compile(model)
    compiled(torch.ones(3))
    assert capfd.readouterr().out == "on the way\n"
    with pytest.raises(RuntimeError, match="not positive"):
        compiled(-torch.ones(3))

    capfd.readouterr()
    assert backend.compile(model, debug_stripper="ON")(-torch.ones(3)).tolist() == [0, 0, 0]
    assert backend.nodes("debug_stripper")[1] == 1
    assert capfd.readouterr().out == ""


def test_auto_mixed_precision(backend, tmp_path, monkeypatch):
    monkeypatch.setenv("ITEX_AUTO_MIXED_PRECISION_LOG_PATH", f' "{tmp_path}/new folder"\r')
    model = nn.Sequential(conv_and_norm(), nn.Flatten(), nn.Linear(128, 4), nn.Softmax(1))
    x = torch.randn(2, 4, 8, 8)
    result = backend.check(model, x, tolerance=1e-2, auto_mixed_precision="ON")
    assert (result - model(x)).abs().max() > 1e-5

    *converted, summary = backend.records("SYNGRAPH", "auto_mixed_precision")
    ops = ["aten::convolution", "aten::relu", "aten::convolution", "aten::addmm"]
    assert [record.fields["op"] for record in converted] == ops
    assert summary.fields["converted"] == 4
    after, before = (path.read_text() for path in sorted((tmp_path / "new folder").iterdir()))
    assert "bf16[" in after
    assert "bf16[" not in before

    monkeypatch.setenv("ITEX_AUTO_MIXED_PRECISION_LOG_PATH", __file__)
    assert torch.equal(backend.compile(model, auto_mixed_precision=True)(x), result)
    assert "cannot write" in backend.records("SYNGRAPH", "auto_mixed_precision")[0].message


def test_debug_has_the_text_of_each_graph_but_no_values(backend):
    layer = nn.Linear(4, 4)
    layer.weight.fill_(0.734375)
    with pylog.configure(level="DEBUG"):
        backend.check(lambda x: layer(x * 1).relu(), torch.randn(3, 4))
    dumps = backend.records("SYNGRAPH", level="DEBUG")
    texts = {(record.sub, record.message): record.fields["text"] for record in dumps}
    assert "aten::mul" in texts["graph", "captured"]
    assert "aten::mul" not in texts["arithmetic_optimization", "graph"]
    assert "# fused" in texts["graph", "optimized"]
    assert "0.73" not in "".join(texts.values())

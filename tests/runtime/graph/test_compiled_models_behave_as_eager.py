"""What people do with a model after they have compiled it."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import nn

from pylog import xpu


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.out = nn.Conv2d(3, 64, 3), nn.BatchNorm2d(64), nn.Linear(64, 32)
        self.norm.running_mean.normal_()
        self.eval()

    def forward(self, x):
        return self.out(self.norm(self.conv(x)).relu().mean((2, 3)))


def images(count=2):
    return torch.randn(count, 3, 8, 8)


def assert_same(compiled, model, *inputs):
    torch.testing.assert_close(compiled(*inputs), model(*inputs), rtol=1e-4, atol=1e-4)


def computed(backend):
    return [record.fields["computed"] for record in backend.records("SYNGRAPH", "constants")]


def test_batch_sizes_change_and_share_the_weights(backend):
    model = Net()
    compiled = backend.compile(model)
    for count in (2, 3, 4, 3, 1, 0):
        assert_same(compiled, model, images(count))
    shapes = [record.fields["inputs"] for record in backend.records("SYNGRAPH", "partition")]
    assert shapes == [[f"f32[{count},3,8,8]"] for count in (2, 3, 4, 1, 0)]
    assert len(backend.records("SYNGRAPH", "recompile", "WARN")) == 1  # The rest are Dynamo's.
    assert backend.records("SYNGRAPH", "constants")[1].fields["reused"] >= 2


def test_numbers_that_change_between_calls(backend):
    def model(x, count, factor):
        return (x[:count] * factor).relu() + count, count + 1

    compiled = backend.compile(model)
    for count, factor in ((2, 0.5), (3, 1.5), (4, 2.5), (3, -1.0)):
        assert_same(compiled, model, torch.randn(5, 3), count, factor)
    assert len(backend.partitions()) >= 4


def test_updated_weights_are_noticed(backend):
    model, x = Net(), images()
    compiled = backend.compile(model)
    updates = [
        lambda: None,
        lambda: model.load_state_dict(Net().state_dict()),
        lambda: model.load_state_dict(Net().state_dict(), assign=True),
        lambda: model.out.weight[5, 7].add_(3),
        lambda: model.out.weight.data.mul_(2),
        lambda: model.out.weight.data[5, 7].add_(3),
        lambda: model.norm.running_var.numpy().fill(4),
        lambda: setattr(model.conv.weight, "data", torch.randn(64, 3, 3, 3)),
        lambda: setattr(model.conv.weight, "data", model.conv.weight.data.mT),
    ]
    for update in updates:
        update()
        assert_same(compiled, model, x)
        assert_same(compiled, model, x)
    assert computed(backend) == [4, 4, 4, 1, 1, 1, 2, 1, 1]


@pytest.mark.parametrize("dropout", [0, 1e-30])  # a random operator cannot be run twice
def test_one_value_written_through_numpy_into_a_large_weight_is_noticed(backend, dropout):
    model = nn.Sequential(nn.Linear(1024, 512), nn.Dropout(dropout))
    values, x = model[0].weight.detach().numpy(), torch.ones(1, 1024)
    compiled = backend.compile(model)
    for place in (0, 0), (301, 777), (511, 1023):
        assert_same(compiled, model, x)
        values[place] += 5
        assert_same(compiled, model, x)


def test_a_model_made_in_inference_mode_is_watched_too(backend):
    with torch.inference_mode():
        model, x = Net(), images()
        compiled = backend.compile(model)
        assert_same(compiled, model, x)
        model.out.weight[5, 7] += 3
        assert_same(compiled, model, x)


def test_two_models_of_one_class_keep_their_own_weights_and_free_them(backend):
    gc.collect()
    before, x = xpu.memory_allocated(), images()
    first, second = Net(), Net()
    pairs = [(backend.compile(first), first), (backend.compile(second), second)]
    for pair in pairs * 2:
        assert_same(*pair, x)
    assert computed(backend) == [4, 4]
    both = xpu.memory_allocated() - before
    del pairs[1], pair, second
    gc.collect()
    assert xpu.memory_allocated() - before == both / 2 > 0


def test_inputs_of_any_strides(backend):
    model = Net()
    compiled = backend.compile(model)
    for x in (
        images().to(memory_format=torch.channels_last),
        images().mT,
        torch.randn(3, 4, 16, 8)[1:, 1:, ::2],
        images(1).expand(2, -1, -1, -1),
    ):
        assert_same(compiled, model, x)
    assert not backend.fallbacks()


def test_mutation_and_aliasing(backend):
    class Stateful(nn.Module):
        def __init__(self):
            super().__init__()
            self.total = nn.Buffer(torch.zeros(3))
            self.gain = nn.Parameter(torch.ones(3))

        def forward(self, x):
            x[0].add_(self.total * 2)
            self.total += x[1]
            y = x.tanh()
            return x.t(), y, y[1], x.tanh(), x * 1, self.gain * 2

    ours, theirs = Stateful(), Stateful()
    compiled, x = backend.compile(ours), torch.randn(2, 3)
    twin = x.clone()
    for _ in range(3):
        results, expected = compiled(x), theirs(twin)
        for each in (*results, *expected):
            each.add_(1)  # Shows in every tensor that shares its memory, and in no other.
        torch.testing.assert_close((results, x, ours.total), (expected, twin, theirs.total))
    assert backend.partitions()


def test_with_gradients_on_the_graph_stays_with_pytorch(backend):
    model, x = Net(), images()
    compiled = backend.compile(model)
    with torch.enable_grad():
        with pytest.warns(UserWarning, match="torch.no_grad"):
            [ours] = torch.autograd.grad(compiled(x).sum(), model.conv.weight)
        [theirs] = torch.autograd.grad(model(x).sum(), model.conv.weight)
    torch.testing.assert_close(ours, theirs)
    assert "gradients are on" in backend.fallbacks()["the graph stays with PyTorch"]
    assert not backend.partitions()
    assert_same(compiled, model, x)
    assert backend.partitions()


def test_graph_breaks_and_shapes_that_depend_on_values(backend):
    def branches(x):
        y = x.tanh()
        return y.relu() if y.sum() > 0 else y.abs()

    compiled = backend.compile(branches)
    for x in (torch.ones(3), -torch.ones(3)):
        assert_same(compiled, branches, x)
    assert backend.partitions() == ["tanh", "relu", "tanh", "abs"]

    def selects(x):
        return x[x > 0] * 2

    whole = torch.compile(selects, backend="pylog", fullgraph=True)
    assert_same(whole, selects, torch.randn(9))
    assert "the graph stays with PyTorch" in backend.fallbacks()


def test_autocast(backend):
    model, x = Net(), images()
    with torch.autocast("cpu"):
        assert backend.check(model, x, tolerance=0.05).dtype == torch.bfloat16


def test_threads_on_their_own_streams(backend):
    model = Net()
    compiled = backend.compile(model, dynamic=True)
    assert_same(compiled, model, images(2))
    backend.forget()
    together = threading.Barrier(4)

    @torch.no_grad()
    def work(number):
        together.wait()
        with xpu.stream(f"graph{number}", parallel=number == 0, cores=1 if number == 1 else None):
            for turn in range(15):
                assert_same(compiled, model, images(2 + turn % 2))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    ran = [r.fields["stream"] for r in backend.records("OPS") if r.message == "conv+bias+relu"]
    assert sorted(ran) == [f"graph{number}" for number in range(4) for _ in range(15)]


def test_partitions_are_built_for_the_math_mode(backend):
    model, x = Net(), images()
    compiled = backend.compile(model)
    exact = compiled(x)
    try:
        xpu.set_fp32_math_mode("BF32")
        backend.forget()
        torch.testing.assert_close(compiled(x), exact, rtol=0.05, atol=0.05)
    finally:
        xpu.set_fp32_math_mode("FP32")
    assert {r.fields["math_mode"] for r in backend.records("RUNTIME", "dnnl")} == {"BF32"}
    assert torch.equal(compiled(x), exact)


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        (torch.zeros(2, 5, 8, 8), "channels"),
        (torch.zeros(2, 3, 8, 8, dtype=torch.float64), "should be the same"),
    ],
)
def test_a_bad_input_raises_and_does_no_harm(backend, bad, complaint):
    model = Net()
    compiled = backend.compile(model)
    assert_same(compiled, model, images())
    with pytest.raises(RuntimeError, match=complaint):
        compiled(bad)
    assert_same(compiled, model, images())


def test_running_out_of_memory_at_any_point_raises_and_leaks_nothing(backend):
    model, x = Net(), images(16)
    compiled = backend.compile(model)
    gc.collect()
    xpu.empty_cache()
    start, failures = xpu.memory_reserved(), []
    try:
        for room in range(0, 2**21, 2**12):
            xpu.set_memory_cap(start + room)
            try:
                assert_same(compiled, model, x)
                break
            except MemoryError as error:
                failures.append(str(error))
    finally:
        xpu.set_memory_cap(None)
    assert all("out of memory on xpu:0" in message for message in failures)
    assert {"to_device", "conv+bias+relu"} <= {each.partition("(")[0] for each in failures}
    assert len(failures) < 2**9
    del compiled, model
    gc.collect()
    xpu.empty_cache()
    assert xpu.memory_reserved() == start

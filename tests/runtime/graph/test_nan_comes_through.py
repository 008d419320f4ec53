"""oneDNN's relu, clamp and max pooling make a number of NaN. A compiled model must not."""

import math

import pytest
import torch
from torch import nn
from torch.nn import functional as f

SPECIAL = (math.nan, math.inf, -math.inf, 3e38, -1e30, 1e20, 0.0, -1.0)


def assert_same(compiled, model, x):
    torch.testing.assert_close(compiled(x), model(x), rtol=1e-3, atol=1e-3, equal_nan=True)


@pytest.mark.parametrize(
    "model",
    [
        f.relu,
        f.hardsigmoid,
        lambda x: x.bfloat16().clamp(-1, 1),
        lambda x: f.max_pool2d(x, 2),
        lambda x: x.softmax(-1)[..., 2:],
        lambda x: (x / x.abs()).relu(),
        lambda x: f.relu6(x.sqrt() + 1),
        lambda x: f.max_pool2d((x * x * x - x * x * x).relu(), 2),
        lambda x: (x * 1e35 * 1e35 * x.mT).clamp(0, 1),
    ],
)
def test_special_values_give_what_eager_gives(backend, model):
    compiled = backend.compile(model)
    x = torch.rand(1, 16, 4, 4) + 1
    assert_same(compiled, model, x)
    assert backend.partitions()
    for special in SPECIAL:
        x[0, 0, :2, :2] = special
        assert_same(compiled, model, x)


def test_an_overflow_in_any_layer_shows_in_the_result(backend):
    layers = [nn.Conv2d(8, 8, 3, padding=1) for _ in range(6)]
    model = nn.Sequential(*(each for layer in layers for each in (layer, nn.ReLU())))
    compiled, x = backend.compile(model), torch.randn(1, 8, 6, 6)
    assert_same(compiled, model, x)
    assert backend.partitions() == ["conv+bias+relu"] * 6
    assert not backend.fallbacks()
    for layer in layers:  # Each weight stays small enough to pass its own check.
        layer.weight.mul_(5e8)
    for scale in (1e-30, 1, 1e7):
        assert torch.equal(compiled(x * scale).isnan(), model(x * scale).isnan())
    assert compiled(x * 1e7).isnan().any()
    assert "NaN" in backend.fallbacks()["the call stays with PyTorch"]

    for layer in layers:
        layer.reset_parameters()
    assert_same(compiled, model, x)
    backend.forget()
    compiled(x)
    assert backend.partitions() == ["conv+bias+relu"] * 6


def test_nan_in_a_weight_comes_through_until_it_is_mended(backend):
    model, x = nn.Sequential(nn.Linear(8, 8), nn.ReLU()), torch.randn(2, 8)
    compiled = backend.compile(model)
    for weight in (1.0, math.nan, 2.0):
        model[0].weight[3, 1] = weight
        backend.forget()
        assert_same(compiled, model, x)
    assert backend.partitions()
    assert backend.records("SYNGRAPH", "constants")


def test_a_mask_of_minus_infinity_stays_on_onednn(backend):
    def model(x):
        return f.scaled_dot_product_attention(x, x, x, is_causal=True).relu()

    backend.check(model, torch.randn(1, 2, 8, 8))
    assert not backend.fallbacks()


def test_a_graph_that_cannot_run_twice_leaves_its_relu_to_pytorch(backend):
    model = nn.Sequential(nn.Linear(8, 8), nn.ReLU(), nn.Dropout(1e-30))
    x = torch.randn(2, 8)
    x[0, 0] = math.nan
    assert_same(backend.compile(model), model, x)
    assert backend.partitions() == ["matmul+bias"]
    assert "NaN" in backend.fallbacks()["aten::relu"]

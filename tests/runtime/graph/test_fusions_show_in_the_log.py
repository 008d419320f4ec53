import pytest
import torch
import torch.ao.quantization.fx._decomposed
from torch import nn
from torch.nn import functional as f

quantized = torch.ops.quantized_decomposed


def fusions(backend):
    logged = [record.message for record in backend.records("SYNGRAPH", "fusion")]
    assert set(logged) <= set(backend.partitions())
    return logged


def test_convolutions(backend):
    first, second, third, fourth = (nn.Conv2d(8, 8, 3, padding=1) for _ in range(4))

    def model(x):
        x = first(x).relu() + x
        x = f.mish(second(x))
        x = (third(x) + x).relu()
        x = fourth(x)
        return x * f.softplus(x).tanh()

    backend.check(model, torch.randn(2, 8, 6, 6))
    expected = ["conv+bias+relu+add", "conv+bias+mish", "conv+bias+add+relu", "conv+bias+mish"]
    assert fusions(backend) == backend.partitions() == expected


def test_matmul_bias_and_activation(backend):
    activations = [nn.ReLU(), nn.GELU(), nn.Tanh(), nn.Sigmoid()]
    model = nn.Sequential(*(each for last in activations for each in (nn.Linear(8, 8), last)))
    backend.check(model, torch.randn(2, 3, 8))
    assert fusions(backend) == [f"matmul+bias+{x}" for x in ("relu", "gelu", "tanh", "sigmoid")]


def test_a_value_that_is_also_returned_is_not_fused_away(backend):
    layer = nn.Linear(8, 8)
    backend.check(lambda x: ((y := layer(x)), y.relu()), torch.randn(3, 8))
    assert backend.partitions() == ["matmul+bias", "relu"]


# Small integers and scales that are powers of two: exact, and no CPU's 16-bit sums saturate.
class Int8(nn.Module):
    """As PT2E quantization leaves a layer."""

    def __init__(self, layer, *shape):
        super().__init__()
        self.layer = layer
        self.weight = nn.Buffer(torch.randint(-20, 20, shape, dtype=torch.int8))
        self.scales = nn.Buffer(2.0 ** torch.randint(-7, -4, shape[:1]))
        self.zeros = nn.Buffer(torch.zeros(shape[0], dtype=torch.int64))
        self.bias = nn.Buffer(torch.randint(-8, 8, shape[:1]) / 8)

    def forward(self, x):
        unsigned = (1 / 16, 64, 0, 255, torch.uint8)
        x = quantized.dequantize_per_tensor(quantized.quantize_per_tensor(x, *unsigned), *unsigned)
        by_channel = (self.scales, self.zeros, 0, -127, 127, torch.int8)
        weight = quantized.dequantize_per_channel(self.weight, *by_channel)
        return quantized.quantize_per_tensor(self.layer(x, weight, self.bias).relu(), *unsigned)


@pytest.mark.parametrize(
    ("name", "layer", "weight", "shape"),
    [
        ("conv", f.conv2d, (8, 4, 3, 3), (2, 4, 6, 6)),
        ("matmul", f.linear, (8, 16), (5, 16)),
        ("matmul", f.linear, (8, 16), (2, 5, 16)),
    ],
)
def test_int8_layers(backend, name, layer, weight, shape):
    model, x = Int8(layer, *weight), torch.randn(shape)
    compiled = backend.compile(model)
    assert torch.equal(compiled(x), model(x))
    assert fusions(backend) == [f"dequantize+dequantize+{name}+bias+relu+quantize"]
    inputs = backend.records("OPS", "dnnl")[-1].fields["inputs"]
    assert {each.partition("[")[0] for each in inputs} == {"u8", "i8", "f32"}

    model.scales.mul_(2)
    assert torch.equal(compiled(x), model(x))


def test_fake_quantization_becomes_int8(backend):
    conv = nn.Conv2d(4, 8, 3)
    conv.scales = nn.Buffer(2.0 ** torch.randint(-7, -4, [8]))
    conv.zeros = nn.Buffer(torch.zeros(8, dtype=torch.int32))

    def model(x):
        x = torch.fake_quantize_per_tensor_affine(x, 1 / 16, 64, 0, 255)
        weight = torch.fake_quantize_per_channel_affine(
            conv.weight, conv.scales, conv.zeros, 0, -127, 127
        )
        return f.conv2d(x, weight, conv.bias)

    backend.check(model, torch.randn(2, 4, 6, 6))
    assert fusions(backend) == ["dequantize+dequantize+conv+bias"]

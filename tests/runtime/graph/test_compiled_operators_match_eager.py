"""Many operators share one graph, since each compile costs more than its operators."""

import random

import pytest
import torch
from torch import nn
from torch.nn import functional as f

ELEMENTWISE = [
    *(torch.abs, torch.neg, torch.relu, torch.sigmoid, torch.tanh),
    *(f.elu, f.gelu, f.hardsigmoid, f.hardswish, f.leaky_relu, f.mish, f.relu6, f.silu),
    lambda x: f.gelu(x, approximate="tanh"),
    lambda x: x.clamp(min=-0.5),
    lambda x: (x.abs() + 1).sqrt(),
    lambda x: x / 3 - 2,
    lambda x: x * x,
]


def check_on_onednn(backend, model, *inputs, **options):
    backend.check(model, *inputs, **options)
    assert not backend.records("SYNGRAPH", level="WARN")


@pytest.mark.parametrize("shape", [(), (7,), (2, 3, 4, 5)])
def test_elementwise(backend, shape):
    check_on_onednn(backend, lambda x: [op(x) for op in ELEMENTWISE], torch.randn(shape) * 3)


def test_broadcasting(backend):
    shapes = [(2, 3, 4), (4,), (3, 1), (), (2, 1, 4), (5, 1, 1, 1)]
    backend.check(
        lambda *xs: [(a + b, a - b, (a / b).relu() * a) for a in xs for b in xs],
        *(torch.rand(shape) + 1 for shape in shapes),
    )
    assert len(backend.partitions()) > 100


@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_windows_and_norms(backend, memory_format):
    norm = nn.BatchNorm2d(8)
    norm(torch.randn(4, 8, 3, 3) * 2 + 1)
    layers = nn.ModuleList(
        [
            nn.Conv2d(8, 5, 3, stride=2, padding=(1, 0)),
            nn.Conv2d(8, 8, (1, 3), dilation=2, groups=2, bias=False),
            nn.Conv2d(8, 8, 3, padding=1, groups=8),
            nn.Sequential(nn.Flatten(2), nn.Conv1d(8, 3, 2)),
            nn.MaxPool2d(3, 2, 1),
            nn.MaxPool2d(3, 2, ceil_mode=True),
            nn.AvgPool2d(3, 2, 1),
            nn.AvgPool2d(3, 2, 1, count_include_pad=False),
            nn.AdaptiveAvgPool2d((2, 5)),
            nn.AdaptiveAvgPool2d(1),
            nn.LayerNorm(10),
            nn.LayerNorm(10, elementwise_affine=False),
            nn.Softmax(1),
            nn.Linear(10, 3),
            norm,
        ]
    ).eval()

    def model(x):
        return [layer(x) for layer in layers], x.mean(-1), x.sum((0, 2)), torch.cat([x, x * 2], 1)

    check_on_onednn(backend, model, torch.randn(2, 8, 12, 10).to(memory_format=memory_format))


def test_shapes_on_which_onednn_by_itself_goes_wrong(backend):
    layer = nn.Linear(5, 17)

    def model(tall, by_channel, batch, left, right, odd):
        doubled = odd + odd[0]
        return (
            (tall.tanh() * 2 + by_channel) * by_channel,
            layer(batch) * 2 + by_channel,
            left.mT @ right * 2 + right[:, :1],
            (doubled + doubled[0]).tanh(),
        )

    inputs = map(
        torch.randn, [(16, 17, 1, 1), (1, 17, 1, 1), (3, 17, 2, 5), (16, 5, 16), (16, 5, 1)]
    )
    odd = torch.randn(6).as_strided((1, 2, 3, 1), (6, 1, 2, 6))
    check_on_onednn(backend, model, *inputs, odd)


def test_weights_that_are_broadcast_over_a_batch(backend):
    weight = nn.Parameter(torch.randn(1, 16, 17))
    check_on_onednn(backend, lambda x: x @ weight, torch.randn(17, 16, 4, 16).transpose(0, 1))


def test_products_and_attention(backend):
    def model(q, k, v, mask, matrix):
        attend = f.scaled_dot_product_attention
        return (
            attend(q, k, v),
            attend(q, k, v, is_causal=True, scale=0.5),
            attend(q, k, v, attn_mask=mask),
            q @ k.mT,
            torch.addmm(matrix, matrix, matrix.t()),
        )

    mask = torch.zeros(2, 1, 5, 6)
    mask[0, 0, 2] = mask[1, 0, :, 4:] = -torch.inf  # One row sees nothing.
    keys = torch.randn(2, 2, 3, 6, 8)
    check_on_onednn(backend, model, torch.randn(2, 3, 5, 8), *keys, mask, torch.randn(4, 4))


@pytest.mark.parametrize(("norm_first", "activation"), [(False, "relu"), (True, "gelu")])
def test_pytorchs_own_encoder_layer(backend, norm_first, activation):
    options = {"norm_first": norm_first, "activation": activation, "batch_first": True}
    layer = nn.TransformerEncoderLayer(16, 4, 24, **options).eval()
    for weight in layer.parameters():
        weight.normal_(std=0.3)

    def model(x, padding, future):
        return (
            layer(x),
            layer(x, src_key_padding_mask=padding),
            layer(x, src_mask=future),
            layer.self_attn(x, x, x, key_padding_mask=padding, need_weights=False)[0],
        )

    padding = torch.arange(5) >= torch.tensor([[5], [3]])
    backend.check(model, torch.randn(2, 5, 16), padding, torch.ones(5, 5).triu(1).bool())
    assert "+".join(backend.partitions()).count("softmax") == 4


def test_what_onednn_cannot_run_stays_with_pytorch_and_warns_once(backend):
    def model(x):
        sums = (x + 1).cumsum(0).relu().cumsum(1)
        return sums * 2, x.double().tanh(), x[:0].sigmoid(), x.long() - 1

    compiled = backend.compile(model, dynamic=True)
    for rows in (3, 4, 3):
        x = torch.randn(rows, 5)
        torch.testing.assert_close(compiled(x), model(x))
    warned = [record.fields["op"] for record in backend.records("SYNGRAPH", "fallback")]
    assert len(warned) == len(set(warned)) + 1  # Two casts, for two reasons.
    reasons = backend.fallbacks()
    assert "no oneDNN operator" in reasons["aten::cumsum"]
    assert "float64" in reasons["aten::tanh"]
    assert "empty" in reasons["aten::sigmoid"]
    assert "int64" in reasons["aten::sub"]
    assert backend.partitions() == ["add", "relu", "multiply"] * 3


STEPS = [
    *ELEMENTWISE,
    lambda x: x.transpose(0, -1),
    lambda x: x.mT,
    lambda x: x.flatten(0, 1).unsqueeze(1),
    lambda x: x[..., x.shape[-1] // 2 :],
    lambda x: x[::2],
    lambda x: x[:, :1].expand(-1, 3, *x.shape[2:]),
    lambda x: x.chunk(2, 1)[-1],
    lambda x: x.contiguous(),
    lambda x: x.clone() * 1,
    lambda x: x.softmax(1),
    lambda x: x @ x.mT / 4,
    lambda x: x.cumsum(0),
    lambda x: x - x.mean(1, keepdim=True),
    lambda x: x + x[0],
    lambda x: torch.cat([x, x.tanh()], -1),
    lambda x: f.layer_norm(x, x.shape[-1:], eps=0.1),
    lambda x: f.max_pool2d(x, 3, 1, 1),
    lambda x: f.conv2d(x, x[:, :, :1, :1].tanh()),
]


@pytest.mark.parametrize("seed", range(4))
def test_random_chains_of_views_and_operators(backend, seed):
    choose = random.Random(seed)
    chains = [choose.choices(STEPS[len(ELEMENTWISE) - 5 :], k=7) for _ in range(6)]

    def model(x):
        results = []
        for chain in chains:
            y = x
            for step in chain:
                y = step(y)
            results.append(y)
        return results

    x = torch.randn(3, 4, 5, 6).permute(choose.sample(range(4), 4))
    backend.check(model, x, tolerance=1e-3)
    assert backend.partitions()
    assert not backend.records("SYNGRAPH", "meta_optimizer", "WARN")


@pytest.mark.parametrize("seed", range(2))
def test_random_layouts_and_broadcasts_after_each_kind_of_kernel(backend, seed):
    choose = random.Random(seed)

    def tensor(*shape):
        order = choose.sample(range(len(shape)), len(shape))
        return torch.empty_permuted(shape, order).normal_()

    def case():
        n, c, h, w, out = choose.choices([1, 1, 2, 5, 16, 17], k=5)
        kernel, *inputs = choose.choice(
            [
                (f.conv2d, tensor(n, c, h, w), nn.Parameter(tensor(out, c, 1, 1))),
                (f.linear, torch.randn(n, c, h, w), nn.Parameter(tensor(out, w))),
                (torch.bmm, tensor(n, h, w), tensor(n, w, out)),
                (torch.add, tensor(n, c, h, w), tensor(c, h, w)),
            ]
        )
        shape = [choose.choice([1, size]) for size in kernel(*inputs).shape]
        return kernel, inputs, tensor(*shape)

    cases = [case() for _ in range(40)]
    check_on_onednn(backend, lambda: [kernel(*xs) * 2 + z for kernel, xs, z in cases])

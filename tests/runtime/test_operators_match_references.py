"""Each operator gives what PyTorch or NumPy gives, or refuses what they refuse."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.typing import NDArray
from torch.nn import functional

from pylog import xpu

Array = NDArray[np.float32]
Shape = tuple[int, ...]

shapes = arrays.array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=5)


def pairs(low: int, high: int) -> st.SearchStrategy[tuple[int, int]]:
    return st.tuples(st.integers(low, high), st.integers(low, high))


def noise(*shapes: Shape) -> list[Array]:
    generator = np.random.default_rng(0)
    return [generator.standard_normal(shape, np.float32) for shape in shapes]


def check(name: str, reference: Callable[..., Any], inputs: list[Array], **options: object) -> None:
    def ours() -> Array:
        result: xpu.Tensor = getattr(xpu, name)(*map(xpu.from_numpy, inputs), **options)
        return result.numpy()

    try:
        expected = reference(*map(torch.from_numpy, inputs), **options).numpy()
    except (RuntimeError, IndexError):
        with pytest.raises(ValueError, match=rf"^{name}\(f32\["):
            ours()
    else:
        np.testing.assert_allclose(ours(), expected, rtol=1e-4, atol=1e-4, strict=True)


@given(shapes)
def test_abs_and_relu(shape: Shape) -> None:
    check("abs", torch.abs, noise(shape))
    check("relu", torch.relu, noise(shape))


@pytest.mark.parametrize("size", [1023, 1024, 1025, 1_000_003])
def test_abs_covers_sizes_around_its_work_groups(size: int) -> None:
    check("abs", torch.abs, noise((size,)))


@given(
    arrays.mutually_broadcastable_shapes(num_shapes=2, max_dims=7, min_side=0, max_side=4).map(
        lambda drawn: drawn.input_shapes
    )
    | st.tuples(shapes, shapes)
)
def test_add(operands: tuple[Shape, ...]) -> None:
    check("add", torch.add, noise(*operands))


@given(
    arrays.mutually_broadcastable_shapes(
        signature=np.matmul.signature, max_dims=3, min_side=0, max_side=5
    ).map(lambda drawn: drawn.input_shapes)
    | st.tuples(shapes, shapes)
)
def test_matmul(operands: tuple[Shape, ...]) -> None:
    left, right = noise(*operands)
    try:
        expected = left @ right
    except ValueError:
        with pytest.raises(ValueError, match=r"^matmul\("):
            xpu.matmul(xpu.from_numpy(left), xpu.from_numpy(right))
    else:
        product = xpu.matmul(xpu.from_numpy(left), xpu.from_numpy(right)).numpy()
        np.testing.assert_allclose(product, expected, atol=1e-4, strict=True)


@given(shapes.filter(len), st.integers(-5, 5))
def test_softmax(shape: Shape, dim: int) -> None:
    check("softmax", torch.softmax, [100 * scores for scores in noise(shape)], dim=dim)


@given(arrays.array_shapes(min_dims=2, max_dims=5), st.sampled_from([1e-5, 0.5]))
def test_batch_norm(shape: Shape, eps: float) -> None:
    values, mean, spread, weight, bias = noise(shape, *[shape[1:2]] * 4)
    inputs = [values, mean, np.abs(spread), weight, bias]
    check("batch_norm", functional.batch_norm, inputs, eps=eps)


@given(
    batch=st.integers(0, 2),
    groups=st.integers(1, 3),
    channels=pairs(1, 20),
    image=pairs(1, 20),
    kernel=pairs(1, 4),
    biased=st.booleans(),
    window=st.fixed_dictionaries(
        {}, optional={"stride": pairs(1, 3), "padding": pairs(0, 5), "dilation": pairs(1, 3)}
    ),
)
def test_conv2d(
    *,
    batch: int,
    groups: int,
    channels: Shape,
    image: Shape,
    kernel: Shape,
    biased: bool,
    window: dict[str, Shape],
) -> None:
    each_in, all_out = channels[0], channels[1] * groups
    inputs = noise((batch, each_in * groups, *image), (all_out, each_in, *kernel), (all_out,))
    check("conv2d", functional.conv2d, inputs[: 2 + biased], groups=groups, **window)


@pytest.mark.parametrize("name", ["max_pool2d", "avg_pool2d"])
@given(
    shape=st.tuples(st.integers(0, 2), st.integers(1, 20), st.integers(1, 12), st.integers(1, 12)),
    window=st.fixed_dictionaries(
        {"kernel_size": pairs(1, 5) | st.integers(1, 5)},
        optional={"stride": pairs(1, 4) | st.integers(1, 4), "padding": pairs(0, 2)},
    ),
)
def test_pooling(name: str, shape: Shape, window: dict[str, Shape | int]) -> None:
    check(name, getattr(functional, name), noise(shape), **window)


def test_abs_and_add_keep_nan_and_infinity() -> None:
    special = np.array([np.nan, np.inf, -np.inf, -0.0, -1e-38], np.float32)
    check("abs", torch.abs, [special])
    check("add", torch.add, [special, special[::-1].copy()])


def test_softmax_gives_masked_scores_no_weight() -> None:
    check("softmax", torch.softmax, [np.array([[1, -np.inf, 2]], np.float32)], dim=1)

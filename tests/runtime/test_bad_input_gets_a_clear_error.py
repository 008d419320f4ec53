"""Awkward input gives a right result, and wrong input an error that says what is wrong."""

from collections.abc import Callable

import numpy as np
import pytest
from numpy.typing import NDArray

from pylog import xpu

GRID = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def ones(*shape: int) -> "xpu.Tensor":
    return xpu.from_numpy(np.ones(shape, np.float32))


@pytest.mark.parametrize(
    "array",
    [
        pytest.param(GRID.T, id="transposed"),
        pytest.param(GRID[::-1, :, ::2], id="strided"),
        pytest.param(np.broadcast_to(GRID, (2, 2, 3, 4)), id="broadcast and read-only"),
        pytest.param(GRID.astype(">f4"), id="big-endian"),
        pytest.param(np.frombuffer(b"\0" + GRID.tobytes(), np.float32, offset=1), id="unaligned"),
        pytest.param(np.array(3, np.float32), id="scalar"),
        pytest.param(GRID[:, :0], id="empty"),
    ],
)
def test_any_float32_array_comes_back_equal(array: NDArray[np.float32]) -> None:
    tensor = xpu.from_numpy(array)
    assert tensor.shape == array.shape
    np.testing.assert_array_equal(tensor.numpy(), array.astype(np.float32), strict=True)


def test_a_tensor_is_a_copy() -> None:
    array = GRID.copy()
    tensor = xpu.from_numpy(array)
    array[:] = 0
    tensor.numpy()[:] = 0
    np.testing.assert_array_equal(tensor.numpy(), GRID)


@pytest.mark.parametrize("dtype", ["longdouble", "float16", "int32", "bool", "complex64", "object"])
def test_another_dtype_is_refused_by_name(dtype: str) -> None:
    with pytest.raises(TypeError, match=f"float32, not {np.dtype(dtype)}"):
        xpu.from_numpy(GRID.astype(dtype))


def test_a_reshape_shares_its_memory_and_outlives_its_source() -> None:
    tensor = xpu.from_numpy(GRID)
    before = xpu.memory_allocated()
    view = tensor.reshape((-1, 6))
    del tensor
    assert xpu.memory_allocated() == before
    np.testing.assert_array_equal(view.numpy(), GRID.reshape(4, 6))


@pytest.mark.parametrize(
    ("complaint", "call"),
    [
        (r"^add\(f32\[2\], f32\[3\]\): .* broadcast", lambda: xpu.add(ones(2), ones(3))),
        ("inner dimensions", lambda: xpu.matmul(ones(2, 3), ones(2, 3))),
        ("scalar", lambda: xpu.matmul(ones(), ones(1))),
        ("dim is out of range", lambda: xpu.softmax(ones(2), 1)),
        ("must be", lambda: xpu.batch_norm(ones(1), ones(1), ones(1), ones(1), ones(1))),
        ("each channel", lambda: xpu.batch_norm(ones(1, 2), ones(2), ones(2), ones(2), ones(3))),
        ("eps", lambda: xpu.batch_norm(ones(1, 1), ones(1), ones(1), ones(1), ones(1), np.nan)),
        ("the input must be", lambda: xpu.conv2d(ones(1, 4, 4), ones(1, 1, 1, 1))),
        ("the weight must be", lambda: xpu.conv2d(ones(1, 1, 4, 4), ones(1, 1))),
        ("input's channels", lambda: xpu.conv2d(ones(1, 2, 4, 4), ones(1, 3, 1, 1))),
        ("no channels", lambda: xpu.conv2d(ones(1, 0, 4, 4), ones(1, 0, 1, 1))),
        ("the bias", lambda: xpu.conv2d(ones(1, 1, 4, 4), ones(1, 1, 1, 1), ones(2))),
        ("groups", lambda: xpu.conv2d(ones(1, 1, 4, 4), ones(1, 1, 1, 1), groups=0)),
        ("positive", lambda: xpu.conv2d(ones(1, 1, 4, 4), ones(1, 1, 1, 1), stride=0)),
        ("at most", lambda: xpu.conv2d(ones(1, 1, 4, 4), ones(1, 1, 1, 1), padding=2**62)),
        ("negative", lambda: xpu.max_pool2d(ones(1, 1, 4, 4), 2, padding=-1)),
        ("larger than the padded input", lambda: xpu.max_pool2d(ones(1, 1, 4, 4), 5)),
        ("half the kernel", lambda: xpu.avg_pool2d(ones(1, 1, 4, 4), 2, padding=2)),
        ("empty", lambda: xpu.avg_pool2d(ones(1, 1, 0, 4), 2, padding=1)),
        ("another number of elements", lambda: ones(6).reshape((4, -1))),
        ("negative", lambda: ones(6).reshape((-1, -1))),
        ("ambiguous", lambda: ones(0).reshape((0, -1))),
        ("too many elements", lambda: ones(0).reshape((2**32, 2**32))),
        ("12 dimensions", lambda: ones(*[1] * 13)),
    ],
)
def test_a_bad_call_says_why_and_leaks_nothing(complaint: str, call: Callable[[], object]) -> None:
    before = xpu.memory_allocated()
    with pytest.raises(ValueError, match=complaint):
        call()
    assert xpu.memory_allocated() == before

"""float64 matmul, and what is said where it cannot run."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis.extra.numpy import mutually_broadcastable_shapes

from pylog import xpu

PRELUDE = """
import numpy as np
from pylog import xpu
x = xpu.from_numpy(np.ones((2, 3, 3)))
"""
TRIES_BOTH = """
try:
    xpu.matmul(x, x)
except RuntimeError as error:
    print(error)
y = xpu.from_numpy(np.ones(3, np.float32))
assert xpu.matmul(y, y).numpy() == 3
"""
SHAPES = mutually_broadcastable_shapes(
    signature=np.matmul.signature, min_side=0, max_side=4, max_dims=4
)


@given(SHAPES.map(lambda shapes: shapes.input_shapes))
@example(((3, 1, 2, 5, 4), (4, 2, 4, 6)))
@example(((2, 3, 5, 4), (4, 6)))
@example(((2, 1, 3, 5, 4), (2, 1, 1, 4, 6)))
@example(((130, 70), (70, 90)))
def test_products_match_numpy_beyond_float32s_precision(shapes):
    random = np.random.default_rng(0)
    left, right = (random.standard_normal(shape) for shape in shapes)
    product = xpu.matmul(xpu.from_numpy(left), xpu.from_numpy(right))
    assert product.dtype == np.float64
    np.testing.assert_allclose(product.numpy(), left @ right, rtol=0, atol=1e-12, strict=True)


def test_a_batch_is_one_launch_under_its_own_sub_component(job):
    job.run(PRELUDE + "xpu.matmul(x, x).numpy()", level="DEBUG", component="OPS/mkl")
    matmul, kernel = job.records()
    assert (matmul.message, matmul.fields["inputs"]) == ("matmul", ["f64[2,3,3]"] * 2)
    assert kernel.fields["launch"] == matmul.fields["launch"]


@pytest.mark.parametrize(
    "call",
    [
        lambda single, double: xpu.matmul(single, double),
        lambda single, double: xpu.matmul(double, single),
        lambda single, double: xpu.abs(double),
        lambda single, double: xpu.relu(double),
        lambda single, double: xpu.add(single, double),
        lambda single, double: xpu.softmax(double),
        lambda single, double: xpu.batch_norm(single, *[double.reshape([1])] * 4),
        lambda single, double: xpu.conv2d(single, single, double.reshape([1])),
        lambda single, double: xpu.max_pool2d(double, 1),
    ],
)
def test_float64_anywhere_else_is_a_type_error(call):
    tensors = (xpu.from_numpy(np.ones((1, 1, 1, 1), dtype)) for dtype in ("float32", "float64"))
    with pytest.raises(TypeError, match=r"f64\[.*(dtypes differ|only matmul takes float64)"):
        call(*tensors)


def test_without_the_extra_the_rest_works_and_the_error_says_what_to_install(job):
    from xpurt import _native, _places

    lib = job.folder / "lib"
    packages = lib / "python" / "site-packages"
    shutil.copytree(_places.package(), packages / "xpurt")
    for entry in _places.intel_libraries().iterdir():
        if "mkl" not in entry.name and not entry.name.startswith("python"):
            (lib / entry.name).symlink_to(entry)
    module = packages / "xpurt" / Path(_native.__file__).name
    load = f"""
import importlib.util
spec = importlib.util.spec_from_file_location("xpurt._native", {str(module)!r})
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
"""
    result = job.run(load + PRELUDE + TRIES_BOTH, level="ERR", component="OPS")
    assert "float64 needs oneMKL (libmkl_sycl_blas" in result.stdout
    assert result.stdout.endswith("pip install './runtime[mkl]'\n")
    assert job.messages() == ["matmul"]


def test_a_device_without_fp64_gives_an_error_and_a_record(job, posing_as):
    program = PRELUDE + TRIES_BOTH + "assert not xpu.get_device_properties().has_fp64"
    result = job.run(program, level="ERR", env=posing_as("no_fp64"))
    assert result.stdout.endswith("has no FP64: use float32\n")
    (record,) = job.records()
    assert (record.level, record.component, record.sub) == ("ERR", "OPS", "mkl")
    assert "no FP64" in record.fields["reason"]

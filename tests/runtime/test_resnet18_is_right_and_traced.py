"""The ResNet-18 sample, run as a user would run it, on the published weights."""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image
from safetensors.torch import load_file
from torch.nn import functional

SAMPLE = (sys.executable, Path(__file__).parents[2] / "samples" / "resnet18.py")
LEVELS = ("DISABLED", "TRACE", "DEBUG", "INFO", "WARN", "ERR", "CRITICAL")


def torch_logits(
    weights: dict[str, torch.Tensor], images: NDArray[np.float32]
) -> NDArray[np.float32]:
    def conv(x: torch.Tensor, name: str, stride: int, padding: int) -> torch.Tensor:
        return functional.conv2d(x, weights[f"{name}.weight"], stride=stride, padding=padding)

    def norm(x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.batch_norm(
            x,
            running_mean=weights[f"{name}.running_mean"],
            running_var=weights[f"{name}.running_var"],
            weight=weights[f"{name}.weight"],
            bias=weights[f"{name}.bias"],
        )

    x = norm(conv(torch.from_numpy(images), "conv1", 2, 3), "bn1").relu()
    x = functional.max_pool2d(x, 3, 2, 1)
    for block in (f"layer{layer}.{index}" for layer in (1, 2, 3, 4) for index in (0, 1)):
        shrinks = f"{block}.downsample.0.weight" in weights
        y = norm(conv(x, f"{block}.conv1", 2 if shrinks else 1, 1), f"{block}.bn1").relu()
        y = norm(conv(y, f"{block}.conv2", 1, 1), f"{block}.bn2")
        if shrinks:
            x = norm(conv(x, f"{block}.downsample.0", 2, 0), f"{block}.downsample.1")
        x = (x + y).relu()
    return functional.linear(x.mean((2, 3)), weights["fc.weight"], weights["fc.bias"]).numpy()


@pytest.fixture(scope="module")
def weights() -> Path:
    return Path(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))


def test_logits_match_pytorch_and_are_identical_at_every_level(
    job, weights: Path, tmp_path: Path
) -> None:
    for level in LEVELS:
        job.run(
            [*SAMPLE, "--weights", weights, "--seed", "7", "--save", tmp_path / level], level=level
        )
    noise = np.random.default_rng(7).standard_normal((1, 3, 224, 224), np.float32)
    expected = torch_logits(load_file(weights), noise)
    np.testing.assert_allclose(np.load(tmp_path / "DISABLED.npy"), expected, rtol=0, atol=1e-3)
    assert len({(tmp_path / f"{level}.npy").read_bytes() for level in LEVELS}) == 1


def test_an_image_is_normalised_and_classified_with_the_default_weights(
    job, weights: Path, tmp_path: Path
) -> None:
    colour = np.array([200, 120, 30])
    Image.new("RGB", (400, 300), tuple(colour)).save(tmp_path / "orange.png")
    result = job.run([*SAMPLE, tmp_path / "orange.png", "--save", tmp_path / "logits"])
    pixel = (colour / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    image = np.full((1, 3, 224, 224), pixel[:, None, None], np.float32)
    expected = torch_logits(load_file(weights), image)
    np.testing.assert_allclose(np.load(tmp_path / "logits.npy"), expected, rtol=0, atol=1e-3)
    assert f"class {expected.argmax():3}" in result.stdout.splitlines()[1]


def test_info_has_each_operator_and_allocation_and_the_device(job, weights: Path):
    job.run([*SAMPLE, "--weights", weights], level="INFO")
    records = job.records()

    operators = [record for record in records if record.component == "OPS"]
    assert Counter(record.message for record in operators if record.sub == "dnnl") == {
        "conv2d": 20,
        "batch_norm": 20,
        "relu": 17,
        "add": 9,
        "max_pool2d": 1,
        "avg_pool2d": 1,
        "matmul": 1,
        "softmax": 1,
    }
    assert all(record.fields["inputs"] and record.fields["dur_us"] > 0 for record in operators)
    first = next(record for record in operators if record.message == "conv2d")
    assert first.fields["inputs"] == ["f32[1,3,224,224]", "f32[64,3,7,7]"]

    held: dict[str, int] = {}
    sizes = set()
    for record in (record for record in records if record.component == "MEMORY"):
        if record.message == "alloc":
            assert record.fields["ptr"] not in held
            held[record.fields["ptr"]] = record.fields["bytes"]
            sizes.add(record.fields["bytes"])
        else:
            assert held.pop(record.fields["ptr"]) == record.fields["bytes"]
        assert record.fields["live"] == sum(held.values())
    assert not held
    assert {3 * 224 * 224 * 4, 64 * 112 * 112 * 4, 1000 * 4} <= sizes

    start_up = {r.message: r.fields for r in job.records(startup=True) if r.component == "RUNTIME"}
    assert start_up["device"]["name"]
    assert start_up["versions"]["onednn"].startswith("3.")
    assert start_up["settings"]["level"] == "INFO"


def test_the_filter_leaves_only_memory(job, weights: Path):
    job.run([*SAMPLE, "--weights", weights], level="TRACE", component="MEMORY")
    records = job.records(startup=True)
    assert {record.component for record in records} == {"MEMORY"}


@pytest.mark.parametrize("option", [(), ("--weights",)])
def test_a_wrong_file_gets_a_short_message(job, option: tuple[str, ...]):
    result = job.run([*SAMPLE, *option, __file__], status=2)
    assert "resnet18.py: error: " in result.stderr

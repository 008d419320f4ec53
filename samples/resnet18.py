"""Classify an image with ResNet-18 on the oneDNN/SYCL runtime.

pip install . './runtime[samples]'
IPEX_LOG_LEVEL=INFO IPEX_LOG_OUTPUT=ipex.log python samples/resnet18.py
"""

import argparse
import time
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image, ImageOps
from safetensors import SafetensorError
from safetensors.numpy import load_file

from pylog import xpu

Array = NDArray[np.float32]

MODEL = "timm/resnet18.a1_in1k"
# How that model's images were prepared, from its config.json.
IMAGE_SIZE = 224
CROP_FRACTION = 0.95
MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)


class ResNet18:
    """Takes weights under the names that timm and torchvision give them."""

    def __init__(self, weights: dict[str, Array]) -> None:
        used = {name: array for name, array in weights.items() if "num_batches" not in name}
        used["fc.weight"] = used["fc.weight"].T
        self._weights = {
            name: xpu.from_numpy(np.asarray(array, np.float32)) for name, array in used.items()
        }

    def __call__(self, images: xpu.Tensor) -> xpu.Tensor:
        """From [N,3,H,W] to the logits."""
        x = xpu.relu(self._conv_norm(images, "conv1", "bn1", stride=2))
        x = xpu.max_pool2d(x, 3, stride=2, padding=1)
        for layer in range(1, 5):
            x = self._block(x, f"layer{layer}.0", stride=1 if layer == 1 else 2)
            x = self._block(x, f"layer{layer}.1", stride=1)
        batch, channels, height, width = x.shape
        x = xpu.avg_pool2d(x, (height, width)).reshape((batch, channels))
        return xpu.add(xpu.matmul(x, self._weights["fc.weight"]), self._weights["fc.bias"])

    def _block(self, x: xpu.Tensor, name: str, stride: int) -> xpu.Tensor:
        y = xpu.relu(self._conv_norm(x, f"{name}.conv1", f"{name}.bn1", stride))
        y = self._conv_norm(y, f"{name}.conv2", f"{name}.bn2", stride=1)
        if stride > 1:
            x = self._conv_norm(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return xpu.relu(xpu.add(x, y))

    def _conv_norm(self, x: xpu.Tensor, conv: str, norm: str, stride: int) -> xpu.Tensor:
        kernel = self._weights[f"{conv}.weight"]
        mean, variance, weight, bias = (
            self._weights[f"{norm}.{part}"]
            for part in ("running_mean", "running_var", "weight", "bias")
        )
        x = xpu.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        return xpu.batch_norm(x, mean, variance, weight, bias)


def load_weights(path: Path | None = None) -> dict[str, Array]:
    """Read a safetensors file, or the published weights."""
    return load_file(path or hf_hub_download(MODEL, "model.safetensors"))


def load_image(path: Path) -> Array:
    with Image.open(path) as stored:
        upright = ImageOps.exif_transpose(stored).convert("RGB")
    square = ImageOps.fit(
        upright, (IMAGE_SIZE, IMAGE_SIZE), Image.Resampling.BICUBIC, bleed=(1 - CROP_FRACTION) / 2
    )
    pixels = (np.asarray(square) / 255 - MEAN) / STD
    return np.asarray(pixels.transpose(2, 0, 1)[np.newaxis], np.float32)


def seeded_image(seed: int) -> Array:
    return np.random.default_rng(seed).standard_normal((1, 3, IMAGE_SIZE, IMAGE_SIZE), np.float32)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("image", nargs="?", type=Path, help="an image file (default: noise)")
    parser.add_argument("--seed", type=int, default=0, help="of the noise (default: 0)")
    parser.add_argument("--weights", type=Path, help=f"a safetensors file (default: {MODEL})")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="run the model N times")
    parser.add_argument("--save", type=Path, metavar="FILE.npy", help="write the logits there")
    return parser


def main() -> None:
    parser = make_parser()
    args = parser.parse_args()
    if args.repeat < 1 or args.seed < 0:
        parser.error("--repeat must be at least 1, and --seed at least 0")
    try:
        image = load_image(args.image) if args.image else seeded_image(args.seed)
        model = ResNet18(load_weights(args.weights))
        images = xpu.from_numpy(image)
        start = time.perf_counter()
        for _ in range(args.repeat):
            logits = model(images)
        probabilities = xpu.softmax(logits).numpy()[0]
        seconds = time.perf_counter() - start
        if args.save:
            np.save(args.save, logits.numpy())
    except KeyError as missing:
        parser.error(f"these are not ResNet-18's weights: {missing} is missing")
    except (OSError, SafetensorError) as error:
        parser.error(str(error))

    print(f"{args.repeat} x ResNet-18 in {seconds:.3f} s on {xpu.get_device_name().strip()}")
    for index in np.argsort(-probabilities)[:5]:
        print(f"ImageNet class {index:3}: {probabilities[index]:6.2%}")


if __name__ == "__main__":
    main()

"""Tells when a weight has changed."""

from collections.abc import Sequence

import torch

from xpurt._graph import Checksums

# Its address, its size in bytes, the tensor's identity and its version.
Stamp = tuple[int, int, int, int]


def stamp(weight: torch.Tensor) -> Stamp:
    """Quick, but blind to a write through `.data` or NumPy, and to any in an inference tensor."""
    size = weight.nbytes
    if size and not weight.is_contiguous():
        last = sum((n - 1) * step for n, step in zip(weight.shape, weight.stride(), strict=True))
        size = (last + 1) * weight.itemsize
    return weight.data_ptr(), size, id(weight), 0 if weight.is_inference() else weight._version


def start_reading(stamps: Sequence[Stamp]) -> Checksums:
    """Of every byte. Keep the weights until `result` has returned."""
    return Checksums([each[:2] for each in stamps])


def identify(weights: Sequence[torch.Tensor]) -> tuple[object, ...]:
    """Changes when one of the weights does."""
    stamps = [*map(stamp, weights)]
    return (*stamps, *start_reading(stamps).result()) if stamps else ()

"""Tells when a weight has changed.

PyTorch's version counter misses a write through `.data` or NumPy, and any in an inference tensor.
So every byte is read.
"""

from collections.abc import Sequence

import torch

from xpurt._graph import Checksums


def addresses_of(weights: Sequence[torch.Tensor]) -> list[int]:
    return [*map(torch.Tensor.data_ptr, weights)]


def extent(weight: torch.Tensor) -> int:
    """The bytes from its first value to the end of its last."""
    last = sum((n - 1) * step for n, step in zip(weight.shape, weight.stride(), strict=True))
    return (last + 1) * weight.itemsize if weight.numel() else 0


def identify(weights: Sequence[torch.Tensor]) -> list[int]:
    """Changes when one of the weights does."""
    return Checksums(addresses_of(weights), [*map(extent, weights)]).result() if weights else []

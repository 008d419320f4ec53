"""Copies between PyTorch's tensors and the device's buffers."""

import math
from collections.abc import Callable, Sequence

import torch

from xpurt._graph import Buffer, Op, Partition, Port, Workspace
from xpurt.graph.nodes import describe_tensor, restride, same_strides

_TYPE_NAMES = {torch.float32: "f32", torch.bfloat16: "bf16", torch.int8: "s8", torch.uint8: "u8"}
_TYPES = {name: dtype for dtype, name in _TYPE_NAMES.items()}


def port_for(operand: torch.Tensor | float, any_layout: bool = False) -> Port:
    """Without gaps, and with the dimensions in the tensor's order. oneDNN has no rank 0."""
    if isinstance(operand, float):
        return Port(0, "f32", [1], [1])
    shape = [*operand.shape] or [1]
    strides = None if any_layout else dense_strides(shape, operand.stride() or [1])
    return Port(0, _TYPE_NAMES[operand.dtype], shape, strides)


def dense_strides(shape: Sequence[int], like: Sequence[int]) -> list[int]:
    """One spelling for each order of dimensions.

    A dimension of size 1 may have any stride, but oneDNN's binary kernel gives wrong results for
    two operands whose strides differ only there.
    """
    dims = [*range(len(shape))]
    real = [dim for dim in dims if shape[dim] > 1]
    real.sort(key=lambda dim: -(like[dim] or math.inf))
    usual = (dims, dims[:1] + dims[2:] + dims[1:2])  # Row-major, and channels last.
    fitting = [order for order in usual if [dim for dim in order if dim in real] == real]
    order = fitting[0] if fitting else [dim for dim in dims if dim not in real] + real
    strides, step = [0] * len(shape), 1
    for dim in reversed(order):
        strides[dim], step = step, step * shape[dim]
    return strides


def renumbered(port: Port, number: int) -> Port:
    return Port(number, port.dtype, port.shape, port.strides, port.layout_id)


def lies_as(tensor: torch.Tensor, port: Port) -> bool:
    strides = port.strides
    return strides is not None and same_strides(port.shape, tensor.stride() or [1], strides)


def reorder(source: Port, target: Port) -> Partition:
    op = Op("Reorder", [renumbered(source, 0)], [renumbered(target, 1)], {})
    return Partition("reorder", [op])


def upload(port: Port, tensor: torch.Tensor) -> Buffer:
    if ([*tensor.shape] or [1]) != port.shape or tensor.dtype != _TYPES[port.dtype]:
        expected = f"{port.dtype}{port.shape}"
        raise ValueError(f"the graph was compiled for {expected}, not {describe_tensor(tensor)}")
    if tensor.is_neg() or tensor._is_zerotensor() or not lies_as(tensor, port):
        tensor = restride(tensor.reshape(port.shape), port.strides or ())
    return Buffer.from_host(tensor.data_ptr(), port)


def downloader(port: Port, like: torch.Tensor) -> Callable[[Buffer], torch.Tensor]:
    shape, dtype = like.shape, like.dtype
    strides = like.stride() if lies_as(like, port) else port.strides or ()

    def download(buffer: Buffer) -> torch.Tensor:
        tensor = torch.empty_strided(shape, strides, dtype=dtype, device="cpu")
        buffer.to_host(tensor.data_ptr(), port)
        return tensor

    return download


class Packer:
    """Uploads weights in the blocked layout that a partition asked for.

    oneDNN Graph can reorder out of such a layout but not into it, so the places of the values are
    found by reordering their addresses out. Its own cache of weights is of no use here: that is
    keyed by address, is never told of a change, and holds a copy for each input shape.
    """

    def __init__(self, like: torch.Tensor, packed: Port) -> None:
        self._like, self._packed, self._plain = like, packed, port_for(like)
        self._unpack = reorder(packed, self._plain)
        self._size = packed.bytes // like.itemsize

    def __call__(self, weights: torch.Tensor) -> Buffer:
        packed = weights.new_zeros(self._size).index_put_((self._places(),), weights)
        return Buffer.from_host(packed.data_ptr(), self._packed)

    def _places(self) -> torch.Tensor:
        # A digit at a time, in a base whose digits the type holds exactly.
        bits = 1 - round(math.log2(torch.finfo(self._like.dtype).eps))
        addresses = torch.arange(self._size, device="cpu")
        places = addresses.new_zeros(self._like.shape)
        for shift in range(0, self._size.bit_length(), bits):
            digits = ((addresses >> shift) & (2**bits - 1)).to(self._like.dtype)
            moved = self._unpack.run(Workspace(), Buffer.from_host(digits.data_ptr(), self._packed))
            places |= downloader(self._plain, self._like)(moved).long() << shift
        return places

"""What each PyTorch operator is in oneDNN Graph's terms. Each rule takes ATen's own arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.fx import Node

from xpurt.graph import quantization
from xpurt.graph.nodes import VALUES, aten, matmul, restride, value

FLOATS = (torch.float32, torch.bfloat16)
BINARY_KINDS = ("Add", "Divide", "Multiply", "Subtract")
PRODUCT_KINDS = ("Convolution", "MatMul")
_BYTES = (torch.int8, torch.uint8)
_MOST_DIMENSIONS = 6

Ints = Sequence[int]


class Unsupported(ValueError):
    """Its message is the reason that the log gives."""


class Call:
    """An operator of oneDNN Graph. A float among its inputs is a tensor of one element."""

    def __init__(self, kind: str, *inputs: Node | Call | float | None, **attributes: Any):
        self.kind = kind
        self.inputs = [given for given in inputs if given is not None]
        self.attributes = attributes


def lower(node: Node) -> Call:
    rule = _RULES.get(node.target)
    if rule is None:
        raise Unsupported("the backend has no oneDNN operator for it")
    try:
        call = rule(node, *node.args, **node.kwargs)
    except TypeError:
        raise Unsupported("its arguments are not in the form that PyTorch captures") from None
    result = value(node)
    tensors = [result, *(value(given) for given in node.all_input_nodes)]
    if call.kind in ("Quantize", "Dequantize"):
        tensors = tensors[:2]
        types = {tensor.dtype for tensor in tensors} - {*_BYTES}
        _need(types == {torch.float32}, "oneDNN quantizes only float32, to 8 bits")
    else:
        for tensor in tensors:
            _need(tensor.dtype in FLOATS, f"{tensor.dtype} is not float32 or bfloat16")
            _need(tensor.dtype == result.dtype or call.kind == "TypeCast", "its types differ")
    for tensor in tensors:
        _need(tensor.is_cpu and tensor.numel() > 0, "a tensor is empty, or not on the CPU")
        _need(tensor.dim() <= _MOST_DIMENSIONS, "a tensor has too many dimensions")
    return call


def try_lower(node: Node) -> Call | None:
    try:
        return lower(node)
    except Unsupported:
        return None


def _need(condition: object, reason: str) -> None:
    if not condition:
        raise Unsupported(reason)


def _for_each(given: Ints, count: int) -> list[int]:
    return [*given] * count if len(given) == 1 else [*given]


def _convolution(
    node: Node,
    x: Node,
    weight: Node,
    bias: Node | None,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    transposed: bool,
    output_padding: Ints,
    groups: int,
) -> Call:
    _need(not transposed, "it is transposed")
    count = value(x).dim() - 2
    return Call(
        "Convolution",
        x,
        weight,
        bias,
        strides=_for_each(stride, count),
        pads_begin=_for_each(padding, count),
        pads_end=_for_each(padding, count),
        dilations=_for_each(dilation, count),
        groups=groups,
        data_format="NCX",
        weights_format="OIX",
    )


def _matmul(node: Node, left: Node, right: Node, bias: Node | None = None) -> Call:
    if bias is None or value(bias).shape == value(node).shape[-1:]:
        return Call("MatMul", left, right, bias)
    return Call("Add", Call("MatMul", left, right), bias)


def _addmm(node: Node, bias: Node, left: Node, right: Node, **factors: float) -> Call:
    _need(all(factor == 1 for factor in factors.values()), "alpha or beta is not 1")
    return _matmul(node, left, right, bias)


def _pool(kind: str, node: Node, x: Node, size: Ints, stride: Ints, pad: Ints, **more: Any) -> Call:
    _need(value(x).dim() == 4, "its input has no batch dimension")
    size, stride, pad = (_for_each(given, 2) for given in (size, stride or size, pad))
    # With ceil_mode the last window passes the padding.
    ends = [
        max(pad[i], (value(node).shape[2 + i] - 1) * stride[i] + size[i] - pad[i] - length)
        for i, length in enumerate(value(x).shape[2:])
    ]
    _need(ends == pad or kind == "MaxPool", "its last window is cut short")
    return Call(
        kind,
        x,
        kernel=size,
        strides=stride,
        pads_begin=pad,
        pads_end=ends,
        data_format="NCX",
        **more,
    )


def _max_pool(
    node: Node,
    x: Node,
    size: Ints,
    stride: Ints = (),
    padding: Ints = (0,),
    dilation: Ints = (1,),
    ceil_mode: bool = False,
) -> Call:
    _need({*dilation} == {1}, "it is dilated")
    return _pool("MaxPool", node, x, size, stride, padding)


def _avg_pool(
    node: Node,
    x: Node,
    size: Ints,
    stride: Ints = (),
    padding: Ints = (0,),
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Call:
    _need(divisor_override is None, "it has a divisor of its own")
    return _pool("AvgPool", node, x, size, stride, padding, exclude_pad=not count_include_pad)


def _adaptive_avg_pool(node: Node, x: Node, size: Ints) -> Call:
    sides = [*zip(value(x).shape[-2:], size, strict=True)]
    _need(all(new and old % new == 0 for old, new in sides), "its windows differ in size")
    return _avg_pool(node, x, [old // new for old, new in sides])


def _reduction(kind: str) -> Callable[..., Call]:
    def rule(node: Node, x: Node, dims: Ints | None, keepdim: bool = False, **_: object) -> Call:
        rank = value(x).dim()
        _need(dims and value(node).dim(), "it reduces every dimension")
        axes = sorted(dim % rank for dim in dims or ())
        _need(value(x).numel() > value(node).numel(), "it reduces nothing")
        if kind == "ReduceMean" and keepdim and (rank, axes) == (4, [2, 3]):
            return _adaptive_avg_pool(node, x, (1, 1))  # oneDNN's pooling is the faster.
        return Call(kind, x, axes=axes, keep_dims=keepdim)

    return rule


def _batch_norm(node: Node, x: Node, weight: Node | None, bias: Node | None, *rest: Any) -> Call:
    mean, variance, training, _, eps, _ = rest
    _need(weight and bias and not training, "it lacks a weight or a bias, or is training")
    inputs = (x, weight, bias, mean, variance)
    return Call("BatchNormInference", *inputs, epsilon=float(eps), data_format="NCX")


def _layer_norm(
    node: Node, x: Node, shape: Ints, weight: Node | None, bias: Node | None, eps: float
) -> Call:
    _need(len(shape) == 1, "it normalises several dimensions")
    _need((weight is None) == (bias is None), "it has only one of weight and bias")
    attributes = {"epsilon": float(eps), "use_affine": weight is not None, "keep_stats": False}
    return Call("LayerNorm", x, weight, bias, begin_norm_axis=-1, **attributes)


def _softmax(**attributes: str) -> Callable[..., Call]:
    def rule(node: Node, x: Node, dim: int, *_: object) -> Call:
        return Call("SoftMax", x, axis=dim % max(1, value(x).dim()), **attributes)

    return rule


def _binary(kind: str) -> Callable[..., Call]:
    def rule(node: Node, *operands: Node | float, alpha: float = 1) -> Call:
        _need(alpha == 1 and len(operands) == 2, "alpha is not 1")
        _need(value(node).dtype in FLOATS, f"{value(node).dtype} is not float32 or bfloat16")
        return Call(kind, *(x if isinstance(x, Node) else float(x) for x in operands))

    return rule


def _unary(kind: str, **attributes: object) -> Callable[..., Call]:
    return lambda node, x, *_, **__: Call(kind, x, **attributes)


def _clamp(node: Node, x: Node, low: float | None = None, high: float | None = None) -> Call:
    low = -torch.inf if low is None else float(low)
    high = torch.inf if high is None else float(high)
    _need(low <= high, "its limits are crossed")
    return Call("Clamp", x, min=low, max=high)


def _gelu(node: Node, x: Node, approximate: str = "none") -> Call:
    return Call("GELU", x, mode="gelu_tanh" if approximate == "tanh" else "gelu_erf")


def _elu(node: Node, x: Node, alpha: float = 1.0, *scales: float) -> Call:
    _need(all(scale == 1 for scale in scales), "it is scaled")
    return Call("Elu", x, alpha=float(alpha))


def _cast(node: Node, x: Node, **_: object) -> Call:
    return Call("Reorder" if value(x).dtype == value(node).dtype else "TypeCast", x)


def _concat(node: Node, parts: Sequence[Node], dim: int = 0) -> Call:
    return Call("Concat", *parts, axis=dim % value(node).dim())


def _quantization(kind: str) -> Callable[..., Call]:
    def rule(node: Node, x: Node, scale: Any, zero: Any, *rest: Any, **_: object) -> Call:
        *axis, low, high, dtype = rest
        _need(dtype in _BYTES, "oneDNN quantizes only float32, to 8 bits")
        whole_range = (low, high) == (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
        _need(whole_range or kind == "Dequantize", "it clamps to less than its type's range")
        if not axis:
            return Call(kind, x, qtype="per_tensor", scales=[float(scale)], zps=[zero])
        known = all(given is None or VALUES in given.meta for given in (scale, zero))
        _need(known, "its scales or zero points are not buffers of the model")
        scales = [*map(float, scale.meta[VALUES])]
        zeros = [0] * len(scales) if zero is None else [*map(int, zero.meta[VALUES])]
        channels = axis[0] % value(x).dim()
        return Call(kind, x, qtype="per_channel", axis=channels, scales=scales, zps=zeros)

    return rule


ELEMENTWISE: dict[object, Callable[..., Call]] = {
    aten.abs.default: _unary("Abs"),
    aten.add.Tensor: _binary("Add"),
    aten.clamp.default: _clamp,
    aten.div.Scalar: _binary("Divide"),
    aten.div.Tensor: _binary("Divide"),
    aten.elu.default: _elu,
    aten.gelu.default: _gelu,
    aten.hardsigmoid.default: _unary("HardSigmoid", alpha=1 / 6, beta=0.5),
    aten.hardswish.default: _unary("HardSwish"),
    aten.hardtanh.default: lambda node, x, low=-1, high=1: _clamp(node, x, low, high),
    aten.leaky_relu.default: lambda node, x, slope=0.01: Call("LeakyReLU", x, alpha=float(slope)),
    aten.mish.default: _unary("Mish"),
    aten.mul.Scalar: _binary("Multiply"),
    aten.mul.Tensor: _binary("Multiply"),
    aten.neg.default: lambda node, x: Call("Multiply", x, -1.0),
    aten.relu.default: _unary("ReLU"),
    aten.sigmoid.default: _unary("Sigmoid"),
    aten.silu.default: lambda node, x: Call("Multiply", x, Call("Sigmoid", x)),
    aten.sqrt.default: _unary("Sqrt"),
    aten.sub.Tensor: _binary("Subtract"),
    aten.tanh.default: _unary("Tanh"),
}
PRODUCTS: dict[object, Callable[..., Call]] = {
    aten.addmm.default: _addmm,
    aten.bmm.default: _matmul,
    aten.convolution.default: _convolution,
    aten.mm.default: _matmul,
    matmul: _matmul,
}
_RULES: dict[object, Callable[..., Call]] = {
    **ELEMENTWISE,
    **PRODUCTS,
    aten._adaptive_avg_pool2d.default: _adaptive_avg_pool,
    aten._safe_softmax.default: _softmax(mode="inf_as_zero"),
    aten._softmax.default: _softmax(),
    aten._to_copy.default: _cast,
    aten.avg_pool2d.default: _avg_pool,
    aten.batch_norm.default: _batch_norm,
    aten.cat.default: _concat,
    aten.clone.default: _cast,
    aten.layer_norm.default: _layer_norm,
    aten.max_pool2d.default: _max_pool,
    aten.mean.dim: _reduction("ReduceMean"),
    aten.sum.dim_IntList: _reduction("ReduceSum"),
    quantization.DEQUANTIZE: _quantization("Dequantize"),
    quantization.DEQUANTIZE_CHANNELS: _quantization("Dequantize"),
    quantization.QUANTIZE: _quantization("Quantize"),
    quantization.QUANTIZE_CHANNELS: _quantization("Quantize"),
    restride: _unary("Reorder"),
}

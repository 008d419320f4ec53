"""PyTorch's quantize and dequantize operators, as PT2E graphs have them."""

import torch
import torch.ao.quantization.fx._decomposed  # Registers them.
from torch.fx import GraphModule, Node

from xpurt.graph.nodes import aten, operators

_ops = torch.ops.quantized_decomposed
QUANTIZE = _ops.quantize_per_tensor.default
DEQUANTIZE = _ops.dequantize_per_tensor.default
QUANTIZE_CHANNELS = _ops.quantize_per_channel.default
DEQUANTIZE_CHANNELS = _ops.dequantize_per_channel.default
DEQUANTIZERS = (DEQUANTIZE, DEQUANTIZE_CHANNELS)
FAKE_QUANTIZE = aten.fake_quantize_per_tensor_affine_cachemask.default
FAKE_QUANTIZE_CHANNELS = aten.fake_quantize_per_channel_affine_cachemask.default


def channel_parameters(module: GraphModule) -> set[Node]:
    """The nodes that are scales or zero points of channels."""
    targets = (QUANTIZE_CHANNELS, DEQUANTIZE_CHANNELS, FAKE_QUANTIZE_CHANNELS)
    found = (arg for node in operators(module) if node.target in targets for arg in node.args[1:3])
    return {arg for arg in found if isinstance(arg, Node)}

"""Runs a model with logging off, then at DEBUG under torch.profiler, and prints what each gave."""

import hashlib
import json
import sys

import torch
from torch.profiler import profile
from transformers import AutoModel

import pylog

model = AutoModel.from_pretrained(sys.argv[1])
torch.manual_seed(0)
is_vision = model.main_input_name == "pixel_values"
batch = torch.rand(2, 3, 64, 64) if is_vision else torch.randint(1000, (2, 16))
buffers = [buffer.clone() for buffer in model.buffers()]


def infer():
    with torch.no_grad():
        return [model.eval()(batch).last_hidden_state]


def train():
    output = model.train()(batch).last_hidden_state
    output.square().mean().backward()
    # A rate of zero runs the optimizer's operators, and leaves the weights for the next run.
    torch.optim.SGD(model.parameters(), lr=0.0).step()
    return [output.detach(), *(p.grad for p in model.parameters() if p.grad is not None)]


def digest_and_reset(tensors):
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.contiguous().numpy())
    model.zero_grad()
    for buffer, saved in zip(model.buffers(), buffers, strict=True):
        buffer.copy_(saved)
    torch.manual_seed(0)
    return digest.hexdigest()


def tensor_shapes(event):
    """The profiler gives every argument a place, and [] to those that are not tensors."""
    shapes = []
    for dtype, shape in zip(event.dtypes(), event.structured_input_shapes(), strict=True):
        if dtype == "TensorList":
            shapes += shape
        elif dtype not in ("", "Scalar", "ScalarList"):
            shapes.append(shape)
    return shapes


results = {}
for work in infer, train:
    digest_and_reset([])
    off = digest_and_reset(work())
    with (
        profile(record_shapes=True, profile_memory=True) as profiler,
        pylog.configure(level="DEBUG", output=f"{work.__name__}.log"),
    ):
        outputs = work()
    on = digest_and_reset(outputs)
    del outputs

    events = sorted(profiler.profiler.kineto_results.events(), key=lambda event: event.start_ns())
    live = peak = 0
    for event in events:
        live += event.nbytes() if event.name() == "[memory]" else 0
        peak = max(peak, live)
    operators = [(e.name(), tensor_shapes(e)) for e in events if e.name() != "[memory]"]
    results[work.__name__] = {"off": off, "on": on, "peak": peak, "operators": operators}
print(json.dumps(results))

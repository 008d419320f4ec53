"""Published weights, and whole programs with the PyTorch hook on."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

ROOT = Path(__file__).parents[3]


def test_resnet18_matches_eager_and_stats_show_its_passes(job):
    output = job.run([sys.executable, ROOT / "samples" / "compile_resnet18.py"], timeout=300).stdout
    assert float(output.split()[-1]) < 1e-3
    records = job.records()
    assert not [record for record in records if record.level != "INFO"]
    [summary] = [record.fields for record in records if record.sub == "partition"]
    assert summary["fallbacks"] == 0
    ran = "+".join(r.message for r in records if (r.component, r.sub) == ("OPS", "dnnl"))
    counts = Counter(ran.split("+"))
    assert [counts[op] for op in ("conv", "relu", "add", "batch_norm")] == [20, 17, 8, 0]

    stats = json.loads(job.run([sys.executable, "-m", "pylog", "stats", job.log, "--json"]).stdout)
    passes = {each["name"]: each["count"] for each in stats["passes"]}
    assert (passes["constant_folding"], passes["remapping"], passes["partition"]) == (2, 1, 1)


def test_bert_matches_eager_with_only_its_lookups_and_mask_left_to_pytorch(backend):
    name = "google-bert/bert-base-uncased"
    model = AutoModel.from_pretrained(name)
    texts = ["Paris is the capital of France.", "Short."]
    tokens = AutoTokenizer.from_pretrained(name)(texts, padding=True, return_tensors="pt")
    result, expected = backend.compile(model)(**tokens), model(**tokens)
    torch.testing.assert_close(result.to_tuple(), expected.to_tuple(), rtol=0, atol=1e-3)

    counts = Counter("+".join(backend.partitions()).split("+"))
    assert [counts[op] for op in ("matmul", "softmax", "layernorm", "gelu")] == [97, 12, 25, 12]
    assert backend.partitions().count("matmul+bias+gelu") == 12
    assert "aten::embedding" in backend.fallbacks()


def test_the_manual_runs_then_a_forked_child_gets_an_error_and_exit_is_clean(job):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/graphs.md").read_text(), re.DOTALL)
    afterwards = """
import os, sys, threading

torch.set_grad_enabled(False)
sys.stdout.flush()
if os.fork() == 0:
    try:
        compiled(x)
    except RuntimeError as error:
        print(error)
    sys.exit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7

@torch.no_grad()
def call_and_stay():
    compiled(x)
    running.set()
    threading.Event().wait()  # PyTorch itself aborts if a thread is in its code at exit.

running = threading.Event()
threading.Thread(target=call_and_stay, daemon=True).start()
running.wait()
"""
    result = job.run("\n".join([*examples, afterwards]), timeout=300)
    assert "forked after it started" in result.stdout
    assert "conv+bias+relu" in job.messages()
    assert "relu_to_gelu" in job.messages()


def test_without_the_runtime_the_error_says_how_to_install_it(job):
    program = """
import sys
sys.modules["xpurt"] = None
from pylog.xpu.compiler import compile_graph
compile_graph(None, [])
"""
    assert "pip install ./runtime" in job.run(program, status=1).stderr

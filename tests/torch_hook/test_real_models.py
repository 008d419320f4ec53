"""On real models the log agrees with torch.profiler, and changes no output."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

from support import SAMPLES, records

PROGRAM = Path(__file__).parent / "programs" / "real_model.py"


def shapes_in(inputs):
    return [json.loads(shape) for shape in re.findall(r"(?<=\w)\[[\d,]*\]", str(inputs))]


@pytest.mark.parametrize(
    "model", ["google-bert/bert-base-uncased", "distilbert/distilgpt2", "microsoft/resnet-50"]
)
def test_the_log_equals_the_profile(job, model):
    result = job.run([sys.executable, PROGRAM, model], level="", timeout=600)
    for mode, profile in json.loads(result.stdout).items():
        assert profile["on"] == profile["off"]

        log = records.read(job.folder / f"{mode}.log")
        # The profiler does not follow operators into the threads of the intra-op pool.
        ours = [r for r in log if r.component == "OPS" and r.tid == r.pid]
        logged = Counter(str([r.message, shapes_in(r.fields["inputs"])]) for r in ours)
        assert logged == Counter(map(str, profile["operators"]))
        assert len(ours) > 400

        live = [r.fields for r in log if r.component == "MEMORY"]
        at_start = live[0]["live"] - live[0]["bytes"]
        peak = max(fields["live"] for fields in live) - at_start
        print(f"{model} {mode}: {len(ours)} operators, peak {peak} against {profile['peak']}")
        assert peak == pytest.approx(profile["peak"], rel=0.05)


def test_the_bert_sample(job, logged):
    result = job.run([sys.executable, SAMPLES / "bert_inference.py"], timeout=600)
    assert result.stdout.split()[1] == "paris"
    attention = [r for r in logged("OPS") if r.message == "aten::scaled_dot_product_attention"]
    assert [record.fields["inputs"][0] for record in attention] == ["f32[1,12,9,64]"] * 12

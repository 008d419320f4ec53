import json

import pytest

from support.reading import stats

ENGINE = "autograd::engine::evaluate_function: "
TRAINING = """
import json, torch
torch.set_num_threads(1)
model = torch.nn.Transformer(256, 4, 2, 2, 1024, batch_first=True)
optimizer = torch.optim.AdamW(model.parameters())
batch = torch.randn(8, 64, 256)
pylog.set_log_level("DEBUG")
with torch.profiler.profile() as profile:
    for _ in range(3):
        model(batch, batch).square().mean().backward()
        optimizer.step()
pylog.set_log_level("DISABLED")
table = {row.key: [row.count, row.cpu_time_total, row.self_cpu_time_total]
         for row in profile.key_averages()}
print(json.dumps(table))
"""


def test_counts_and_times_of_a_transformer_in_training(job):
    expected = json.loads(job.run(TRAINING, level="DISABLED", split_size=100).stdout)
    found = {row["name"]: row for row in stats(job.folder)["operators"]}

    assert {name: row["count"] for name, row in found.items()} == {
        name: count for name, (count, _, _) in expected.items()
    }
    # Each counts some of the other's work, which only long operators make up for.
    for name in "aten::mm", "aten::addmm", "aten::linear":
        _, total, self = expected[name]
        assert found[name]["total_us"] == pytest.approx(total, rel=0.15)
        assert found[name]["self_us"] == pytest.approx(self, abs=0.15 * total)

    # Ranges are nested by their times, but each operator also names the node that it ran in. The
    # engine's range holds the node's, and has its name there.
    node, engine = (found[f"{prefix}AddmmBackward0"] for prefix in ("", ENGINE))
    fields = [record.fields for record in job.records()]
    operators = sum(
        each["dur_us"]
        for each in fields
        if each.get("in") == "AddmmBackward0" and each.get("depth") == 0
    )
    logging = sum(
        record.fields.get("log_us", 0)
        for record in job.records()
        if record.message in (node["name"], engine["name"])
    )
    assert node["self_us"] + engine["self_us"] == pytest.approx(
        engine["total_us"] - operators - logging, abs=2 * node["count"]
    )

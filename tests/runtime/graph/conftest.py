"""Most tests here compile in the runner's own process, since importing Dynamo takes seconds."""

import pytest
import torch

import pylog
from support import records


class Backend:
    """Compiles with the backend, and reads what it logged."""

    def __init__(self, log):
        self.log = log
        self._skipped = 0

    def compile(self, model, dynamic=None, **options):
        """Earlier records are forgotten."""
        self.forget()
        return torch.compile(model, backend="pylog", options=options, dynamic=dynamic)

    def check(self, model, *inputs, tolerance=1e-4, **options):
        """Holds the results to eager PyTorch's."""
        torch.compiler.reset()
        results, expected = self.compile(model, **options)(*inputs), model(*inputs)
        torch.testing.assert_close(results, expected, rtol=tolerance, atol=tolerance)
        return results

    def forget(self):
        self._skipped += len(self.records())

    def records(self, component=None, sub=None, level=None):
        pylog.flush()
        return [
            record
            for record in records.read(self.log)[self._skipped :]
            if component in (None, record.component)
            if sub in (None, record.sub) and level in (None, record.level)
        ]

    def partitions(self):
        """The names of those that ran. Reorders also come from uploading the weights."""
        ran = records.messages(self.records("OPS", "dnnl", "INFO"))
        return [name for name in ran if name != "reorder"]

    def fallbacks(self):
        return {
            record.fields.get("op", record.message): record.fields["reason"]
            for record in self.records("SYNGRAPH", "fallback", "WARN")
        }

    def passes(self):
        return [record for record in self.records("SYNGRAPH") if "nodes_before" in record.fields]

    def nodes(self, name):
        """Before and after the pass's first run."""
        fields = self.records("SYNGRAPH", name, "INFO")[0].fields
        return fields["nodes_before"], fields["nodes_after"]


@pytest.fixture
def backend(tmp_path):
    torch.compiler.reset()
    torch.manual_seed(0)
    with pylog.configure(level="INFO", output=str(tmp_path / "graph.log")), torch.no_grad():
        yield Backend(tmp_path / "graph.log")
    torch.compiler.reset()

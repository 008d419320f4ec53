"""IPEX_LOG_CHECK_NAN names the first operator that makes a NaN or an infinity, and no other."""

import pytest

INNOCENT = """
torch.manual_seed(0)
torch.full((64,), float("nan")).exp()
torch.empty(64).zero_()
torch.ones(2).masked_fill(torch.tensor([True, False]), float("-inf")).softmax(0)
q = torch.rand(1, 1, 4, 4)
torch.nn.functional.scaled_dot_product_attention(q, q, q, is_causal=True)
"""


@pytest.mark.parametrize(
    ("code", "culprit", "inside"),
    [
        ("(-torch.ones(3)).log().sqrt(); torch.ones(3) / 0", "aten::log", None),
        (
            "torch.zeros(3, requires_grad=True).sqrt().sum().backward()",
            "aten::div",
            "SqrtBackward0",
        ),
        ("torch._foreach_div_([torch.ones(3)], 0.0)", "aten::_foreach_div_", None),
        ("torch.full((3,), torch.nan).half().copy_(torch.full((3,), 1e9))", "aten::copy_", None),
    ],
)
def test_the_first_maker_is_named_once(job, script, code, culprit, inside):
    job.run(script(INNOCENT + code), level="WARN", check_nan=1)
    (error,) = job.records()
    assert (error.level, error.message) == ("ERR", f"first NaN or infinity: {culprit}")
    assert error.fields.get("in") == inside
    assert "[3]" in str(error.fields["inputs"])
    assert error.fields["at"].endswith("main.py:9")


def test_the_check_itself_leaves_no_trace(job, script):
    def run(**settings):
        job.log.unlink(missing_ok=True)
        code = f"""
with torch.profiler.profile() as profile:
    exec('''{INNOCENT}''')
print([event.name for event in profile.events()])"""
        return job.run(script(code), level="DEBUG", **settings).stdout, job.messages()

    assert run(check_nan=1) == run()

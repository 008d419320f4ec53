"""The training samples: DataLoader workers and ranks share one log."""

import sys

import pytest

from support import SAMPLES, records

TORCHRUN = [
    *(sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"),
    *("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"),
]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_log_to_the_same_file_under_their_own_pid(job, logged, method):
    command = [sys.executable, SAMPLES / "train_loop.py", "--steps=10", f"--start-method={method}"]
    assert "step 10: loss" in job.run(command, env={"RANK": 3}).stdout
    steps = logged("RUNTIME/step")
    assert [record.fields["iter"] for record in steps] == list(range(1, 11))
    points = [record for record in logged("OPS") if record.message == "aten::randn"]
    assert len(points) == 320
    assert len({record.pid for record in points} - {steps[0].pid}) == 2
    assert {(record.rank, record.level) for record in job.records()} == {(3, "INFO")}


def test_both_ranks_log_the_same_numbered_collectives(job, logged):
    job.run([*TORCHRUN, SAMPLES / "ddp.py"])
    ours = [[r for r in logged("OPS/c10d") if r.rank == rank] for rank in (0, 1)]
    assert ours[0][0].pid != ours[1][0].pid
    for collectives in ours:
        calls = {r.fields["seq"]: r.message for r in collectives if r.message.startswith("c10d::")}
        work = {r.fields["seq"]: r.message for r in collectives if r.message.startswith("gloo:")}
        assert list(calls) == sorted(work) == list(range(1, len(calls) + 1))
        assert list(calls.values()).count("c10d::allreduce_") == 5
        assert (calls[len(calls)], work[len(calls)]) == ("c10d::allreduce_", "gloo:all_reduce")
    places = {r.rank: r.fields for r in logged("RUNTIME") if r.message == "distributed"}
    assert places[1] == {"rank": 1, "local_rank": 1, "world_size": 2, "backend": "gloo"}


def test_a_file_for_each_chosen_rank(job):
    job.run([*TORCHRUN, SAMPLES / "ddp.py"], output=job.folder / "r{rank}.log", ranks=1)
    assert [path.name for path in job.folder.glob("*.log")] == ["r1.log"]
    log = records.read(job.folder / "r1.log")
    assert {record.rank for record in log} == {1}
    assert records.messages(log).count("optimizer step") == 5


def test_a_rank_asleep_before_an_all_reduce_is_named(job):
    job.run([*TORCHRUN, SAMPLES / "ddp.py", "--late=4"], level="WARN", stall_seconds=2)
    job.settle()
    stalled = [r for r in job.records() if r.message == "stalled: gloo:all_reduce"][-1]
    idle = [r for r in job.records() if r.message.startswith("idle after")][-1]
    assert (stalled.rank, idle.rank) == (0, 1)
    assert idle.message == "idle after: aten::mean"
    assert idle.fields["seq"] == stalled.fields["seq"] - 1

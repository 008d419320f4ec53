"""Each call that the draining code makes on the log and its folder is hit in turn."""

import itertools

import pytest

from support import faults, numbered, processes, records

COUNT = 40
LIMIT = 1500
SIZES = {
    "rotation": {"rotate_size": f"{LIMIT}B", "rotate_count": 99},
    "splitting": {"split_size": f"{LIMIT}B"},
}


def runs(job, program, sizes, words, sync, **fault):
    """Yields a folder's log and the run's result, for each call in turn."""
    for at in itertools.count(1):
        folder = job.folder / str(at)
        folder.mkdir()
        settings = {"level": "INFO", "output": folder / "ipex.log", **SIZES[sizes]}
        env = faults.injected(program, folder, at=at, **fault)
        result = processes.run(words, folder, status=None, env=env, sync=sync, **settings)
        processes.wait_until(lambda folder=folder: not processes.writers(folder))
        if faults.calls_made(folder) < at:
            assert at > 20, "the faults were not injected"
            return
        if processes.journals(folder):  # the next run recovers what could not be written
            processes.run(numbered.command(words[0], "next", count=0), folder, **settings)
        yield folder / "ipex.log", result


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("kind", ["once", "forever"])
def test_a_failing_call_loses_nothing(job, program, sizes, kind):
    words = numbered.command(program("producer"), "p", count=COUNT, flush_every=8)
    for log, result in runs(job, program, sizes, words, 0, kind=kind):
        assert result.returncode == 0, result.stderr
        warnings = processes.warnings(result.stderr)
        assert len(warnings) == len(set(warnings)) <= 2
        if "logging to stderr" in result.stderr:  # the file could not be opened at all
            assert result.stderr.count("\tp.0 ") == COUNT
        else:
            assert numbered.check(log, LIMIT if kind == "once" else None, set()) == COUNT, log


@pytest.mark.parametrize("sizes", SIZES)
def test_a_producer_killed_at_any_call_of_its_own_draining_loses_nothing(job, program, sizes):
    words = numbered.command(program("producer"), "p", count=18)
    for log, result in runs(job, program, sizes, words, 1, kind="kill"):
        assert result.returncode == -9
        numbered.check(log, LIMIT, {"p"})


@pytest.mark.parametrize("sizes", SIZES)
def test_the_writer_killed_at_any_call_loses_nothing(job, program, sizes):
    # The producer is killed first, so that the writer has records and a death report to write.
    words = [program("producer"), "numbered_then_killed", "p", 2, COUNT, 100, 0]
    for log, _ in runs(job, program, sizes, words, 0, kind="kill", in_="logcore-writer"):
        assert numbered.check(log, LIMIT, {"p"}) == 2 * COUNT


def test_a_rotation_that_was_cut_short_deletes_no_second_file(job, program):
    for age in range(4):
        (job.folder / f"ipex.{age}.log".replace(".0", "")).write_text(f"{age}\n" * 750)
    settings = {"rotate_size": f"{LIMIT}B", "rotate_count": 3, "sync": 1}
    env = faults.injected(program, job.folder, call="rename", at=2, kind="kill")
    job.run(numbered.command(program("producer"), "p", count=1), -9, env=env, **settings)
    job.run(numbered.command(program("producer"), "q", count=1), **settings)
    assert [piece.read_text()[0] for piece in records.pieces(job.log)[:-1]] == ["2", "1", "0"]

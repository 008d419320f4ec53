import os
import random
import signal
import time

import pytest
import torture

from support import faults, numbered, processes, records

MEGABYTE = 1 << 20


def test_eight_processes_of_four_threads_share_one_split_log(job, program):
    commands = [numbered.command(program("producer"), f"p{n}", 4, 2000, 65536) for n in range(8)]
    for process in [job.start(words, split_size=1) for words in commands]:
        assert processes.finish(process).stderr == ""
    assert numbered.check(job.log, MEGABYTE, killed=set()) == 8 * 4 * 2000
    # One cut for each crossing: no piece had room for the record that followed it.
    *full, _ = records.pieces(job.log)
    assert len(full) > 10
    assert all(piece.stat().st_size > MEGABYTE - 65536 - 200 for piece in full)


def test_a_record_that_happened_before_another_comes_before_it(job, program):
    job.run([program("hosts"), "hand_over"])
    assert job.messages() == [str(number) for number in range(4000)]


@pytest.mark.parametrize("output", ["ipex.log", "/dev/stdout"])
def test_forking_while_others_log_and_change_settings(job, program, output):
    result = job.run([program("hosts"), "forks", 500], output=output, split_size=10)
    job.settle()
    logged = job.records() + records.parse(result.stdout)
    children = [r for r in logged if r.sub == "child"]
    assert [r.message for r in children] == [f"{n} {r.pid}" for n, r in enumerate(children)]
    assert len(children) == 500
    assert all(r.pid == r.tid for r in children)
    parent = [int(r.message) for r in logged if r.sub == "parent"]
    assert parent == list(range(len(parent)))
    assert len(logged) == 500 + len(parent)


def test_the_log_can_move_while_threads_write(job, program):
    other = job.folder / "other.log"
    job.run([program("hosts"), "moving", job.log, other], split_size=100)
    job.settle()
    logged = records.messages(job.records() + records.read(other))
    assert sorted(logged) == sorted(f"{t} {n}" for t in range(3) for n in range(40000))
    assert processes.journals(job.folder) == []


@pytest.mark.parametrize("sent", [signal.SIGSTOP, signal.SIGKILL])
def test_others_go_on_when_a_producer_is_stopped_or_killed_holding_the_ring(job, program, sent):
    producer, chance = program("producer"), random.Random(1)
    # Two threads that do nothing else hold the lock much of the time, so some attempts catch one.
    for attempt in range(8):
        victim = job.start(numbered.command(producer, f"v{attempt}", 2, 1 << 40, 0), split_size=50)
        processes.wait_until(
            lambda name=f"v{attempt}.0": numbered.acknowledged(job.folder).get(name.encode())
        )
        time.sleep(chance.uniform(0, 0.005))
        victim.send_signal(sent)
        job.run(numbered.command(producer, f"p{attempt}", 2, 2000), timeout=20, split_size=50)
        victim.kill()
        victim.wait()
    job.settle()
    numbered.check(job.log)


def test_others_go_on_when_a_producer_is_stopped_while_it_writes_the_file(job, program):
    env = faults.injected(program, job.folder, call="stat", at=12, kind="stop")
    victim = job.start(numbered.command(program("producer"), "v", count=50), env=env, sync=1)
    processes.wait_until(lambda: faults.state_of(victim.pid) == "T")
    result = job.run(
        numbered.command(program("producer"), "p", count=90_000, longest=0), timeout=30
    )
    _, waited, dropped = map(int, result.stdout.split())
    assert (waited > 0, dropped) == (True, 0)
    os.kill(victim.pid, signal.SIGCONT)
    processes.finish(victim)
    job.settle()
    logged = [message.split()[:2] for message in job.messages()]
    assert sorted(int(number) for name, number in logged if name == "p.0") == list(range(90_000))
    assert [int(number) for name, number in logged if name == "v.0"] == list(range(50))


def test_a_stopped_writer_holds_nobody_up(job, program):
    keeper = faults.ready(job.start([program("events"), "idle_rank"], level="WARN"))
    writer = faults.the_writer(job.folder)
    faults.stop(writer)
    try:
        result = job.run(numbered.command(program("producer"), "p", count=100_000), split_size=100)
    finally:
        os.kill(writer, signal.SIGCONT)
    processes.finish(keeper)
    assert int(result.stdout.split()[1]) > 0
    assert numbered.check(job.log) == 100_000


def test_a_short_torture_run(program):
    torture.torture(program("producer"), least_kills=75, least_records=100_000, seed=1)


@pytest.mark.parametrize(
    ("damage", "verdict"),
    [
        (lambda lines: lines[:50] + lines[51:], "lost"),
        (lambda lines: lines[:-1], "lost"),
        (lambda lines: lines[:51] + lines[50:], "doubled"),
        (lambda lines: [*lines[:50], lines[50][:-9], *lines[51:]], "torn"),
        (lambda lines: [*lines[:-1], lines[-1][:-1]], "torn"),
        (lambda lines: [line.replace(b"xx.", b"x.") for line in lines], "torn"),
    ],
)
def test_the_checker_catches_damage(job, program, damage, verdict):
    job.run(numbered.command(program("producer"), "p", count=100))
    assert numbered.check(job.log) == 100
    job.log.write_bytes(b"".join(damage(job.log.read_bytes().splitlines(keepends=True))))
    with pytest.raises(AssertionError, match=verdict):
        numbered.check(job.log)

import itertools
import os
import shutil
import signal
import time

import pytest

from support import processes, records
from support.reading import PYLOG, line


def start_following(job, *words):
    """It ends by itself after two minutes, so that a missing record cannot hang the test."""
    command = [*PYLOG, "tail", "-f", "--component", "APP", *words]
    return job.start(command, popen={"preexec_fn": lambda: signal.alarm(120)})


def next_messages(follower, count):
    lines = itertools.islice(follower.stdout, count)
    return [text.rstrip("\n").split("\t")[4] for text in lines]


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_a_million_records_across_500_splits(job):
    follower = start_following(job, "ipex.log")
    assert follower.stderr.readline() == "pylog: waiting for ipex.log\n"
    job.start("for n in range(1_000_000): log.info('{}', n)\nlog.info('end')", split_size="110KB")
    assert next_messages(follower, 1_000_001) == [*map(str, range(1_000_000)), "end"]
    assert len(records.pieces(job.log)) > 500


def test_fast_rotation_loses_nothing_that_is_still_there(job):
    job.run("log.info('before')")
    follower = start_following(job)
    assert next_messages(follower, 1) == ["before"]
    job.start("for n in range(50_000): log.info('{}', n)", rotate_size="32KB", rotate_count=200)
    assert next_messages(follower, 50_000) == list(map(str, range(50_000)))


def test_it_says_when_rotation_has_deleted_records(job):
    job.run("log.info('before')")
    follower = start_following(job)
    assert next_messages(follower, 1) == ["before"]
    follower.send_signal(signal.SIGSTOP)
    os.waitpid(follower.pid, os.WUNTRACED)
    job.run("for n in range(5000): log.info('{}', n)", rotate_size="8KB", rotate_count=2)
    follower.send_signal(signal.SIGCONT)
    assert "records may be missing" in follower.stderr.readline()
    numbers = []
    while numbers[-1:] != [4999]:
        numbers.append(int(*next_messages(follower, 1)))
    kept = list(map(int, job.messages()))
    assert numbers == [*range(len(numbers) - len(kept)), *kept]


def test_new_ranks_are_picked_up(job):
    output = job.folder / "ipex.{rank}.log"
    job.run("log.info('rank 1')", output=output, env={"RANK": 1})
    follower = start_following(job, "ipex.log")
    assert next_messages(follower, 1) == ["rank 1"]
    for rank in 2, 0:
        job.run(f"log.info('rank {rank}')", output=output, env={"RANK": rank})
        assert next_messages(follower, 1) == [f"rank {rank}"]


def test_a_half_written_line_is_waited_for(job):
    job.log.write_text(line(0, "whole") + line(1, "two halves")[:-5])
    follower = start_following(job)
    assert next_messages(follower, 1) == ["whole"]
    append(job.log, line(1, "two halves")[-5:])
    assert next_messages(follower, 1) == ["two halves"]


@pytest.mark.parametrize("method", ["create", "copytruncate"])
def test_logrotate(job, method):
    job.log.write_text(line(0, "a long first message"))
    follower = start_following(job, "ipex.log")
    assert next_messages(follower, 1) == ["a long first message"]
    (os.rename if method == "create" else shutil.copy)(job.log, f"{job.log}.1")
    job.log.write_text(line(1, "second"))
    assert next_messages(follower, 1) == ["second"]


def test_in_sync_mode_a_stall_and_a_death_show_once(job):
    code = "with log.event('load'): time.sleep(60)"
    producer = job.start(code, sync=1, stall_seconds=0.2)
    follower = start_following(job, "ipex.log")
    assert next_messages(follower, 2) == ["load", "stalled: load"]
    producer.kill()
    assert next_messages(follower, 1) == ["unfinished: load"]
    job.run("log.info('next run')", sync=1)
    assert next_messages(follower, 1) == ["next run"]
    # A container that restarts has the same pid each time, and may die at the same place.
    (death,) = [text for text in job.log.read_text().splitlines(True) if "unfinished" in text]
    append(job.log, death + line(0, "end"))
    assert next_messages(follower, 1) == ["unfinished: load"]


def test_in_sync_mode_the_same_work_can_stall_twice(job, program):
    producer = job.start([program("events"), "waits_twice"], sync=1, stall_seconds=0.2)
    follower = start_following(job, "ipex.log")
    assert next_messages(follower, 1) == ["stalled: load"]
    print(file=producer.stdin, flush=True)
    assert next_messages(follower, 1) == ["load"]
    time.sleep(1.5)  # the follower looks into the journal four times a second
    print(file=producer.stdin, flush=True)
    assert next_messages(follower, 1) == ["stalled: load"]


def test_ctrl_c_ends_it_quietly(job):
    job.log.write_text(line(0, "one"))
    follower = start_following(job)
    assert next_messages(follower, 1) == ["one"]
    follower.send_signal(signal.SIGINT)
    assert processes.finish(follower, status=130).stderr == ""


def test_it_does_not_follow_its_own_output(job):
    job.log.write_text(line(0, "one"))
    copy = job.folder / "copy.log"
    with copy.open("w") as file:
        job.start([*PYLOG, "tail", "-f", "."], popen={"stdout": file})
    processes.wait_until(copy.read_text)
    (job.folder / "other.log").write_text(line(1, "two"))
    processes.wait_until(lambda: "two" in copy.read_text())
    assert copy.read_text() == line(0, "one") + line(1, "two")


def test_it_says_when_the_log_comes_in_another_format(job):
    follower = start_following(job, "ipex.log")
    assert "waiting" in follower.stderr.readline()
    job.run("log.info('one')", format="ipex")
    assert "ipex format" in follower.stderr.readline()

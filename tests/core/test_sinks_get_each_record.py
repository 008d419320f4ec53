import json
from datetime import UTC, datetime, timedelta

import pytest

from support import processes

LEVELS = ["TRACE", "DEBUG", "INFO", "WARN", "ERR", "CRITICAL"]


@pytest.fixture
def run(job, program):
    return lambda name, **options: job.run([program("sinks"), name], timeout=60, **options)


def test_a_sink_gets_each_part_of_what_the_file_gets(job, run):
    received = []
    for line in run("parts", env={"RANK": 2}).stdout.splitlines():
        time, level, component, sub, *numbers, message, fields = line.split("|")
        moment = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=int(time))
        origin = (LEVELS[int(level)], component, sub)
        received.append((moment, *origin, *map(int, numbers), message, json.loads(fields)))
    assert job.messages() == ["a\t  1", "plain", "held", "ended", "scope"]
    assert received == [tuple(vars(record).values()) for record in job.records()]


def test_each_sink_is_removed_on_its_own(job, run):
    assert run("removal").stdout == "a sink needs a function that takes a record"
    assert job.messages() == ["both", "one", "none"]


def test_a_sink_that_logs_and_throws_harms_nobody(job, run):
    (warning,) = processes.warnings(run("unruly").stderr)
    assert warning.endswith("broken")
    assert job.messages() == ["one", "echo", "two", "echo", "three", "echo"]


def test_a_sink_may_time_its_work_but_not_change_settings(job, run):
    assert "settings cannot be changed" in run("timing_in_a_sink").stderr
    assert job.messages() == ["outer", "event", "inner start", "inner done", "event", "scope"]


def test_sinks_come_and_go_while_threads_log(job, run):
    run("threads")
    assert len(job.records()) == 2000


@pytest.mark.unsanitized  # TSan cannot follow a child that was forked from several threads
def test_a_forked_child_has_only_its_own_sinks(job, run):
    run("forked")
    assert job.messages() == ["parent", "child"]


def test_a_static_sink_ends_before_what_it_uses(job, run):
    assert run("exiting").stderr == ""
    assert job.log.read_bytes().count(b"\tlate\n") >= 100


def test_a_sink_may_end_the_program(job, run):
    run("exiting_in_a_sink", status=3)
    assert job.messages() == ["fatal"]

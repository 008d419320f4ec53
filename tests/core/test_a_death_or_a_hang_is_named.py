import os
import signal
import time

import pytest

from support import faults, processes, records


@pytest.mark.parametrize("level", ["INFO", "WARN", "ERR"])
@pytest.mark.parametrize("format", ["text", "json"])
@pytest.mark.parametrize("output", ["ipex.log", ""])
def test_the_log_ends_with_what_was_running(job, program, level, format, output):
    settings = {"level": level, "format": format, "output": output, "component": "OPS"}
    env = {"RANK": 3, "TZ": "IST-5:30"}
    host = faults.ready(job.start([program("events"), "operator_waits"], env=env, **settings))
    time.sleep(0.05)
    host.kill()
    stderr = processes.finish(host, -signal.SIGKILL).stderr
    job.settle()
    *earlier, outer, inner = job.records() + records.parse(stderr)
    assert records.messages(earlier) == (["relu"] if level == "INFO" else [])
    assert (outer.message, outer.fields["depth"]) == ("unfinished: forward", 0)
    assert (inner.level, inner.component, inner.sub) == ("ERR", "OPS", "dnnl")
    assert (inner.rank, inner.pid, inner.tid) == (3, host.pid, host.pid)
    assert inner.time.utcoffset().total_seconds() == 5.5 * 3600
    assert inner.fields.pop("dur_us") >= 50_000
    assert (inner.message, inner.fields) == (
        "unfinished: conv2d",
        {"live": 4096, "inputs": ["f32[1,3]"], "depth": 1, "unfinished": True, "cause": "died"},
    )


def test_a_report_is_in_the_dead_process_pattern_and_obeys_its_filter(job, program):
    for level in ("CRITICAL", "WARN"):
        host = job.start([program("events"), "operator_waits"], level=level, format="%P %l %n %v")
        faults.ready(host).kill()
        host.wait()
        job.settle()
    assert [line.split("\t")[0] for line in job.log.read_text().splitlines()] == [
        f"{host.pid} error OPS/dnnl unfinished: forward",
        f"{host.pid} error OPS/dnnl unfinished: conv2d",
    ]


def test_running_scopes_follow_the_log_to_a_new_path(job, program):
    first = job.folder / "first.log"
    host = job.start([program("events"), "operator_waits", job.log], level="WARN", output=first)
    faults.ready(host).kill()
    job.settle()
    assert records.read(first) == []
    assert job.messages() == ["unfinished: forward", "unfinished: conv2d"]


def test_a_hang_is_reported_once_while_it_lasts_and_again_when_it_ends(job, program):
    host = job.start([program("events"), "operator_waits"], level="WARN", stall_seconds=0.3)
    job.wait_for("stalled")
    time.sleep(0.8)
    (stalled,) = job.records()
    assert (stalled.level, stalled.message) == ("WARN", "stalled: conv2d")
    assert (stalled.fields["inputs"], stalled.fields["live"]) == (["f32[1,3]"], 4096)
    assert stalled.fields["stalled_s"] >= 0.3
    processes.finish(host)
    job.settle()
    _, resumed = job.records()
    assert (resumed.level, resumed.message) == ("WARN", "resumed: conv2d")
    assert resumed.fields["resumed_after_s"] >= 1.1


def test_a_hang_is_reported_on_the_console(job, program):
    words = [program("events"), "operator_waits"]
    host = job.start(words, level="WARN", output="", stall_seconds=0.1)
    assert records.parse(host.stderr.readline())[0].message == "stalled: conv2d"


@pytest.mark.parametrize("settings", [{"stall_seconds": 0}, {"stall_seconds": 0.1, "level": "ERR"}])
def test_stall_reports_can_be_off(job, program, settings):
    host = job.start([program("events"), "operator_waits"], **{"level": "WARN", **settings})
    faults.ready(host)
    time.sleep(0.6)
    processes.finish(host)
    job.settle()
    assert job.records() == []


def test_a_long_scope_whose_inner_scopes_end_has_not_stalled(job, program):
    job.run([program("events"), "busy_operator"], level="WARN", stall_seconds=1)
    job.settle()
    assert job.records() == []


def test_a_stall_names_the_rank_that_is_in_no_operator(job, program):
    settings = {"level": "WARN", "stall_seconds": 0.2}
    faults.ready(job.start([program("events"), "idle_rank"], env={"RANK": 1}, **settings))
    job.start([program("events"), "operator_waits"], env={"RANK": 0}, **settings)
    job.wait_for("idle after")
    time.sleep(0.5)
    stalled, idle = job.records()
    assert (stalled.rank, stalled.message) == (0, "stalled: conv2d")
    assert (idle.rank, idle.message, idle.fields["seq"]) == (1, "idle after: matmul", 7)


@pytest.mark.parametrize("sent", ["SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1", "SIGUSR2"])
def test_the_writer_outlives_a_signal_to_every_process(job, program, sent):
    host = faults.ready(job.start([program("events"), "operator_waits"], level="WARN"))
    os.kill(faults.the_writer(job.folder), signal.Signals[sent])
    host.terminate()
    job.settle()
    assert job.messages() == ["unfinished: forward", "unfinished: conv2d"]
    assert processes.journals(job.folder) == []

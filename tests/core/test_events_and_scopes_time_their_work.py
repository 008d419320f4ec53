import signal

import pytest


def test_held_steps_are_written_at_the_end_with_their_own_times(job, program):
    job.run([program("events"), "held"])
    between, *steps = job.records()
    assert between.message == "between"
    assert [(r.level, r.sub, r.message, r.fields["event"], r.fields["step"]) for r in steps] == [
        ("WARN", "sycl", "first 1", "kernel", "submit"),
        ("WARN", "sycl", "second", "kernel", "wait"),
        ("WARN", "sycl", "third", "kernel", "done"),
    ]
    first, second, third = steps
    assert first.time <= between.time < second.time < third.time
    assert first.fields["n"] == 1
    assert [("dur_us" in r.fields) for r in steps] == [False, False, True]
    assert second.fields["step_us"] >= 19_900
    assert third.fields["step_us"] >= 29_900
    total = sum(r.fields["step_us"] for r in steps)
    assert third.fields["dur_us"] == pytest.approx(total)


def test_steps_take_the_level_of_their_end(job, program):
    job.run([program("events"), "held"], level="WARN")
    job.run([program("events"), "held"], level="ERR")
    assert job.messages() == ["first 1", "second", "third"]


@pytest.mark.parametrize("threads", [1, 4])
def test_an_id_is_free_after_its_end_and_threads_do_not_mix(job, program, threads):
    job.run([program("events"), "reused", threads])
    by_thread = {}
    for record in job.records():
        by_thread.setdefault(record.tid, []).append(record)
    assert len(by_thread) == threads
    for records in by_thread.values():
        thread = records[0].message.split()[0]
        expected = [(f"{thread} {use}", step) for use in range(1000) for step in "abc"]
        assert [(r.message, r.fields["step"]) for r in records] == expected


def test_an_end_on_another_thread_closes_the_oldest_then_matches_nothing(job, program):
    job.run([program("events"), "ended_elsewhere"])
    records = job.records()
    assert [r.message for r in records] == ["oldest", "end 0", "newer", "end 1", "end 2"]
    assert records[0].tid == records[0].pid != records[1].tid
    assert records[-1].fields == {"event": "id", "step": "close"}


def test_an_event_object_moves_between_threads_and_notices_exceptions(job, program):
    job.run([program("events"), "handle"])
    start, queued, copied, end, failed, _ = job.records()
    steps = [start, queued, copied, end]
    assert [r.fields["step"] for r in steps] == ["start", "queued", "copied", "end"]
    assert {r.fields["mb"] for r in steps} == {3}
    assert (queued.message, copied.message) == ("on main", "there")
    assert queued.tid != copied.tid
    assert end.fields["dur_us"] > 0
    assert (failed.level, failed.fields["event"]) == ("ERR", "failing")
    assert "error" in failed.fields


def test_scopes_nest_time_themselves_and_fail_on_exceptions(job, program):
    job.run([program("events"), "scopes"], level="DEBUG")
    inner, throwing, outer = job.records()
    assert (inner.level, inner.fields["depth"], inner.fields["cached"]) == ("DEBUG", 1, True)
    assert (throwing.level, throwing.fields["error"]) == ("ERR", True)
    assert (outer.level, outer.fields["depth"], outer.fields["inputs"]) == ("INFO", 0, ["f32[4]"])
    assert outer.fields["dur_us"] >= inner.fields["dur_us"] >= 19_900
    assert outer.time >= inner.time


def test_trace_marks_entry_and_exit_and_err_shows_only_failures(job, program):
    job.run([program("events"), "scopes"], level="TRACE")
    marks = [(r.message, r.fields["depth"]) for r in job.records() if r.level == "TRACE"]
    assert marks == [
        ("enter outer", 0),
        ("enter inner", 1),
        ("exit inner", 1),
        ("enter throwing", 1),
        ("exit throwing", 1),
        ("exit outer", 0),
    ]
    job.log.unlink()
    job.run([program("events"), "scopes"], level="ERR")
    assert job.messages() == ["throwing"]


def test_scopes_may_end_out_of_order_or_on_another_thread(job, program):
    job.run([program("events"), "untidy_scopes"], -signal.SIGKILL)
    job.settle()
    assert job.messages() == [
        "ends early",
        "ends elsewhere",
        "unfinished: still running",
        "unfinished: innermost",
    ]


def test_a_full_lane_is_counted_and_a_large_scope_is_noted_in_short(job, program):
    job.run([program("events"), "deep_scopes"], -signal.SIGKILL)
    job.settle()
    *deep, large = job.records()
    assert [r.fields["depth"] for r in deep] == list(reversed(range(500)))
    assert all(len(r.fields["inputs"]) == 200 for r in deep)
    assert (large.message, large.fields["device"]) == ("unfinished: large", "cpu")
    assert large.fields["inputs"].startswith('["f32[64,3,7,7]"')


def test_more_threads_than_lanes_are_counted_not_waited_for(job, program):
    job.run([program("events"), "many_threads"], -signal.SIGKILL)
    job.settle()
    assert job.messages() == ["work"] * 300 + ["unfinished: last"]

import asyncio
import inspect
import random
import signal
import time

import pytest

import pylog
from support import faults, processes, records

log = pylog.get_logger("OPS")


def steps(written):
    return [(r.level, r.fields["step"]) for r in written]


def test_held_steps(logged):
    log.bind(n=1).event_log("load", "start", "reading {}", "a.csv")
    assert logged.take() == []
    log.event_end("warn", "load", "done", "{} rows", 3, ok=True)
    start, done = written = logged.take()
    assert steps(written) == [("WARN", "start"), ("WARN", "done")]
    assert (start.message, start.fields["n"], done.message, done.fields["ok"]) == (
        "reading a.csv",
        1,
        "3 rows",
        True,
    )


def test_a_filtered_end_frees_the_id(logged):
    log.event_log("id", "start")
    log.event_end("DEBUG", "id", "done")
    log.event_end("INFO", "id", "alone")
    assert steps(logged.take()) == [("INFO", "alone")]


def test_repeating_the_first_step_reports_the_old_event(logged):
    for message in ("old", "new"):
        log.event_log("id", "start", message)
        log.event_log("id", "more", message)
        log.event_log("id", "more", message)
    log.event_end("INFO", "id", "done", "new")
    report, *rest = logged.take()
    assert (report.level, report.message, report.fields["cause"]) == (
        "WARN",
        "unfinished: id",
        "restarted",
    )
    assert [(s["step"], s["message"]) for s in report.fields["steps"]] == [
        ("start", "old"),
        ("more", "old"),
        ("more", "old"),
    ]
    assert records.messages(rest) == ["new"] * 4


def test_an_event_object_writes_steps_as_they_happen(logged):
    with pylog.context(step=7), log.event("train", level="WARN", batch=3) as event:
        assert steps(logged.take()) == [("WARN", "start")]
        time.sleep(0.01)
        event.step("forward", "loss {:.3f}", 0.5, lr=0.1)
        forward = logged.one()
    end = logged.one()
    assert forward.message == "loss 0.500"
    assert forward.fields.pop("step_us") >= 10_000
    assert forward.fields == {
        "step_": 7,
        "batch": 3,
        "lr": 0.1,
        "event": "train",
        "step": "forward",
    }
    assert (end.fields["step"], end.fields["dur_us"] >= 10_000) == ("end", True)


def test_an_exception_ends_an_event_at_err_and_passes_on(logged):
    with pytest.raises(KeyError), log.event("work", level="DEBUG"):
        raise KeyError("k")
    record = logged.one()
    assert (record.level, record.fields["error"]) == ("ERR", "KeyError: 'k'")


def test_an_event_decorates_plain_async_and_generator_functions(logged):
    @log.event("plain")
    def plain(depth):
        return plain(depth - 1) + 1 if depth else 0

    @log.event("async")
    async def coroutine():
        await asyncio.sleep(0.02)
        return "result"

    @log.event("generator")
    def generator():
        yield 1
        time.sleep(0.02)

    assert (plain(1), plain.__name__, inspect.iscoroutinefunction(coroutine)) == (1, "plain", True)
    assert [step for _, step in steps(logged.take())] == ["start", "start", "end", "end"]
    assert (asyncio.run(coroutine()), list(generator())) == ("result", [1])
    assert [r.fields["dur_us"] >= 19_000 for r in logged.take()[1::2]] == [True, True]
    with pytest.raises(TypeError, match="name"):
        log.event(plain)


def test_an_event_begun_with_logging_off_logs_once_it_is_on(logged):
    pylog.set_log_level("OFF")
    with log.event("long") as event:
        event.step("unseen")
        pylog.set_log_level("INFO")
        event.step("seen")
    assert steps(logged.take()) == [("INFO", "seen"), ("INFO", "end")]


def test_a_change_of_path_flushes_and_takes_open_events_along(job):
    code = """
        log.info("first")
        log.event_log("id", "start", "held")
        pylog.set_log_output_file_path("second.log")
        assert "first" in open("ipex.log").read()
        log.event_end("INFO", "id", "done", "ended")
    """
    job.run(code)
    assert job.messages() == ["first"]
    assert records.messages(records.read(job.folder / "second.log")) == ["held", "ended"]


def test_an_event_whose_component_is_switched_off_is_not_reported_later(job):
    code = """
        log.event_log("id", "a")
        with pylog.configure(component="OPS"):
            log.event_end("INFO", "id", "b")
    """
    job.run(code)
    assert job.records() == []


@pytest.mark.parametrize("output", ["ipex.log", ""])
@pytest.mark.parametrize(("ending", "cause"), [("pass", "exited"), ("os._exit(0)", "died")])
def test_an_event_left_open_is_reported_with_its_steps(job, output, ending, cause):
    code = f"log.event_log('load', 'open', 'a', n=1); log.event_log('load', 'read', 'b'); {ending}"
    stderr = job.run(code, level="ERR", output=output).stderr
    job.settle()
    (report,) = job.records() + records.parse(stderr)
    assert (report.level, report.message) == ("ERR", "unfinished: load")
    assert (report.fields["unfinished"], report.fields["cause"], report.fields["step"]) == (
        True,
        cause,
        "read",
    )
    first, second = report.fields["steps"]
    assert (first["step"], first["message"], first["n"], second["message"]) == ("open", "a", 1, "b")


def test_a_death_in_a_long_event_names_its_last_step(job):
    code = """
        with log.event("train", batch=3) as event:
            for number in range(50_000):
                event.step("iteration", "number {}", number)
            event.step("save", "x" * 100_000)
            os.kill(os.getpid(), signal.SIGKILL)
    """
    job.run(code, -signal.SIGKILL, level="WARN")
    job.settle()
    (report,) = job.records()
    assert (report.message, report.fields["batch"], report.fields["step"]) == (
        "unfinished: train",
        3,
        "save",
    )


def test_a_hang_with_the_gil_held_is_reported_by_each_events_own_timeout(job):
    code = """
        import ctypes
        with log.event("exempt", timeout=None), log.event("patient", timeout=60):
            with log.event("usual"), log.event("hasty", timeout=0.1):
                ctypes.PyDLL(None).pause()
    """
    host = job.start(code, level="WARN", stall_seconds=0.6)
    job.wait_for("stalled: usual")
    time.sleep(0.5)
    assert (job.messages(), host.poll()) == (["stalled: hasty", "stalled: usual"], None)


def test_past_1024_open_events_the_oldest_are_written_out(job):
    code = """
        for number in range(1100):
            log.event_log(number, "start", "held")
        for number in range(76, 1100):
            log.event_end("DEBUG", number, "done")
    """
    job.run(code)
    written = job.records()
    assert records.messages(written) == [f"unfinished: {number}" for number in range(76)]
    assert {(r.level, r.fields["cause"], r.fields["steps"][0]["message"]) for r in written} == {
        ("WARN", "evicted", "held")
    }


@pytest.mark.parametrize("size", [1000, 100_000, 3_000_000])
def test_past_a_mebibyte_of_held_steps_none_is_lost(job, size):
    count = 6_000_000 // size
    code = f"""
        for number in range({count}):
            log.event_log(number % 2, number, "x" * {size})
        log.event_end("INFO", 0, "end"); log.event_end("INFO", 1, "end")
    """
    job.run(code)
    written = job.records()
    reported = [step["step"] for r in written if r.level == "WARN" for step in r.fields["steps"]]
    ended = [r.fields["step"] for r in written if r.level == "INFO"]
    assert len(reported) > count / 2
    assert sorted(reported + ended) == sorted([*map(str, range(count)), "end", "end"])


def test_the_clock_stepping_back_gives_no_negative_duration(job, program):
    code = """
        with log.event("work") as event:
            for _ in range(3000): event.step("warm"); time.sleep(0)
            open("behind", "w").close()
            time.sleep(0.01)
    """
    job.run(code, env=faults.injected(program, job.folder, clock=job.folder / "behind"))
    *_, before, end = job.records()
    assert (before.time - end.time).total_seconds() == pytest.approx(3600, abs=30)
    assert 10_000 <= end.fields["step_us"] < end.fields["dur_us"] < 60e6


def test_daylight_saving_and_a_new_zone_change_the_offset(job, program):
    # The rule starts summer time at the last full hour; the clock first stands an hour before now.
    now = time.gmtime()
    rule = f"AAA0BBB,{now.tm_yday - 1}/{now.tm_hour},{now.tm_yday - 1}/{now.tm_hour + 12}"
    code = """
        with log.event("work") as event:
            os.unlink("behind"); time.sleep(0.01)
            event.step("summer")
            os.environ["TZ"] = "CCC+5"; time.tzset()
    """
    (job.folder / "behind").touch()
    env = faults.injected(program, job.folder, clock=job.folder / "behind") | {"TZ": rule}
    job.run(code, env=env)
    assert [r.time.strftime("%z") for r in job.records()] == ["+0000", "+0100", "-0500"]
    assert processes.journals(job.folder) == []


def test_ids_that_differ_in_one_letter_or_in_length_do_not_mix(logged):
    plain = ["a" * size for size in range(1, 20)]
    ids = plain + [
        it[:at] + new + it[at + 1 :] for it in plain for at in range(len(it)) for new in "`bq"
    ]
    for each in ids:
        log.event_log(each, "open", "{}", each)
    for each in ids:
        log.event_end("INFO", each, "close", "{}", each)
    written = [(record.fields["event"], record.message) for record in logged.take()]
    assert written == [(each, each) for each in ids for _ in range(2)]


def test_the_steps_of_events_that_take_turns_stay_whole(logged):
    chance = random.Random(0)
    held, expected = {}, []
    for number in range(3000):
        event = str(chance.randrange(1 + number % 400 // 100))  # alone at times, and up to four
        message = chance.randbytes(chance.choice([0, 5, 30, 64, 300])).hex()
        held.setdefault(event, []).append((event, message))
        if chance.random() < 0.7:
            log.event_log(event, f"step {number}", message)
        else:
            log.event_end("INFO", event, "end", message)
            expected += held.pop(event)
    for event in held:
        log.event_end("DEBUG", event, "end")
    assert [(record.fields["event"], record.message) for record in logged.take()] == expected

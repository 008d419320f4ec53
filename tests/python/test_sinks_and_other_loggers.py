import logging
import re
import threading

import loguru
import pytest

import pylog
from support import processes, records

log = pylog.get_logger("OPS", "conv")
VERBATIM = ["{'x': 1}", "{", "%s", "<red>", "100%"]


@pytest.fixture
def standard():
    logger = logging.Logger("my.module", logging.DEBUG)
    logger.addHandler(pylog.Handler())
    return logger


@pytest.fixture
def guru():
    loguru.logger.remove()
    handler = loguru.logger.add(pylog.loguru_sink())
    yield loguru.logger
    loguru.logger.remove(handler)


def test_one_file_holds_all_three_in_order(logged, standard, guru):
    log.info("ours")
    standard.warning("standard %d", 1, extra={"n": 2})
    standard.debug("filtered")
    guru.bind(n=3).success("guru {}", 4)
    assert [(r.level, r.component, r.sub, r.message, r.fields) for r in logged.take()] == [
        ("INFO", "OPS", "conv", "ours", {}),
        ("WARN", "APP", "my.module", "standard 1", {"n": 2}),
        ("INFO", "APP", __name__, "guru 4", {"n": 3}),
    ]


@pytest.mark.parametrize("text", VERBATIM)
def test_a_bridged_record_is_never_formatted_twice(logged, standard, guru, text):
    standard.info(text)
    standard.info("%s", text, extra={"x": 1})
    guru.info(text)
    guru.bind(x=1).info("{}", text)
    assert records.messages(logged.take()) == [text] * 4


def test_a_bridged_exception_has_its_traceback(logged, standard, guru):
    try:
        raise KeyError("k")
    except KeyError:
        standard.exception("failed")
        guru.exception("failed")
    written = logged.take()
    assert [(r.level, r.fields["error"]) for r in written] == [("ERR", "KeyError: 'k'")] * 2
    assert all('raise KeyError("k")' in r.fields["traceback"] for r in written)


def test_a_sink_gets_what_the_file_gets_until_it_is_removed(logged):
    received, threads = [], threading.active_count()
    log.info("before")
    with pylog.add_sink(received.append):
        log.warning("a\n{}", "\udcff", shape=[1, 2])
        log.debug("filtered")
        pylog.flush()
        assert len(received) == 1
        log.info("last")
    log.info("after")
    assert [r._asdict() for r in received] == [vars(r) for r in logged.take()[1:-1]]
    processes.wait_until(lambda: threading.active_count() == threads)


def test_a_sink_that_logs_flushes_or_raises_harms_nobody(logged, standard, capsys):
    received = []

    def noisy(record):
        log.info("echo")
        standard.info("bridged echo")
        pylog.flush()
        raise SystemExit

    with pylog.add_sink(noisy), pylog.add_sink(received.append):
        log.info("one")
        log.info("two")
    assert records.messages(received) == ["one", "two"]
    assert sorted(records.messages(logged.take())) == sorted(
        ["one", "two", *["echo", "bridged echo"] * 2]
    )
    assert len(processes.warnings(capsys.readouterr().err)) == 1


def test_a_stuck_sink_costs_bounded_memory_and_no_record_of_the_log(logged, capsys):
    released, received = threading.Event(), []
    with pylog.add_sink(lambda record: received.append(released.wait())):
        for _ in range(200):
            log.info("x" * (1 << 20))
        released.set()
    assert 60 <= len(received) < 130
    missed = re.findall(r"missed (\d+) records", capsys.readouterr().err)
    assert sum(map(int, missed)) == 200 - len(received)
    assert logged.take_text().count("\n") == 200


def test_native_threads_never_wait_for_the_gil_and_all_is_delivered(job, extension):
    code = """
pylog.add_sink(lambda record: os.write(1, b"."))
ctypes.PyDLL(native._name).native_threads(8, 1000)  # holds the GIL while it joins them
"""
    assert job.run(extension + code, timeout=30).stdout == "." * 8000
    assert len(job.records()) == 8000


def test_a_forked_child_has_only_the_sinks_that_it_adds(job):
    code = """
        pylog.add_sink(lambda record: print("parent's", record.message, flush=True))
        log.info("a"); pylog.flush()
        if os.fork() == 0:
            log.info("b"); pylog.flush()
            pylog.add_sink(lambda record: print("child's", record.message, flush=True))
            log.info("c")
            sys.exit()
        os.wait()
    """
    assert job.run(code, timeout=30).stdout.splitlines() == ["parent's a", "child's c"]

import logging
import logging.handlers
import os
import queue
import re
import sys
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


@pytest.fixture
def root():
    """The root logger at its lowest level; its `seen` is what reaches its handlers."""
    logger, handler = logging.getLogger(), logging.handlers.BufferingHandler(1000)
    earlier = logger.level, logger.handlers
    logger.handlers, logger.seen = [handler], handler.buffer
    logger.setLevel(1)
    yield logger
    logger.setLevel(earlier[0])
    logger.handlers = earlier[1]


@pytest.fixture
def seen_by_loguru():
    seen = []
    loguru.logger.remove()
    loguru.logger.add(seen.append, level=0, colorize=True, format="{time:YYYY HH:mm} {message}")
    yield seen
    loguru.logger.remove()


def log_at_each_level():
    for method in (log.trace, log.debug, log.info, log.warning, log.error, log.critical):
        method("text", n=1)


def test_to_logging_gives_time_level_component_and_fields(logged, root):
    with pylog.configure(level="TRACE"), pylog.to_logging():
        log_at_each_level()
    log.info("after")
    *written, _ = logged.take()
    assert [r.levelno for r in root.seen] == [5, 10, 20, 30, 40, 50]
    assert [r.created for r in root.seen] == [r.time.timestamp() for r in written]
    assert {(r.name, r.component, r.sub, r.getMessage(), r.n, r.thread) for r in root.seen} == {
        ("pylog.OPS.conv", "OPS", "conv", "text", 1, threading.get_native_id())
    }


def test_to_logging_heeds_its_levels_and_keeps_fields_of_any_name(logged, root):
    root.setLevel(logging.ERROR)
    with pylog.to_logging():
        log.warning("below")
        try:
            raise KeyError("k")
        except KeyError:
            log.exception("failed", name=1, name_=2, args=3, getMessage=4, sub=5)
    (r,) = root.seen
    assert (r.name__, r.name_, r.args_, r.getMessage_, r.sub_) == (1, 2, 3, 4, 5)
    assert re.fullmatch(r"failed\nTraceback.*KeyError: 'k'", logging.Formatter().format(r), re.S)


def test_to_loguru_gives_time_level_component_and_fields(logged, seen_by_loguru):
    with pylog.configure(level="TRACE"), pylog.to_loguru():
        log_at_each_level()
    log.info("after")
    *written, _ = logged.take()
    seen = [message.record for message in seen_by_loguru]
    assert [r["level"].no for r in seen] == [5, 10, 20, 30, 40, 50]
    assert [r["time"] for r in seen] == [r.time for r in written]
    assert seen_by_loguru[0] == f"{written[0].time:%Y %H:%M} text\n"
    assert (seen[0]["name"], seen[0]["thread"].id) == ("pylog.OPS.conv", written[0].tid)
    assert seen[0]["extra"] == {"n": 1, "component": "OPS", "sub": "conv", "pylog_pid": os.getpid()}


@pytest.mark.parametrize("text", VERBATIM)
def test_a_forwarded_record_is_never_formatted_twice(logged, root, seen_by_loguru, text):
    with pylog.to_logging(), pylog.to_loguru():
        log.info(text, x=1)
    assert [r.getMessage() for r in root.seen] == [text]
    assert [message.split(" ", 2)[2] for message in seen_by_loguru] == [text + "\n"]


@pytest.mark.parametrize("queued", [False, True])
def test_with_every_bridge_on_each_logger_has_each_record_once(
    logged, root, seen_by_loguru, queued
):
    waiting = queue.Queue()
    listener = logging.handlers.QueueListener(waiting, pylog.Handler())
    listener.start()
    root.addHandler(logging.handlers.QueueHandler(waiting) if queued else pylog.Handler())
    loguru.logger.add(pylog.loguru_sink(), enqueue=queued)
    with pylog.to_logging(), pylog.to_loguru(), pylog.capture() as captured:
        log.info("a")
        root.info("b")
        loguru.logger.info("c")
        for _ in range(3):  # a loop would go round each time
            waiting.join()
            loguru.logger.complete()
            pylog.flush()
    listener.stop()
    assert sorted(records.messages(logged.take())) == ["a", "b", "c"]
    assert sorted(captured.messages) == ["a", "b", "c"]
    assert sorted(r.getMessage() for r in root.seen) == ["a", "b", "c"]
    assert sorted(message.record["message"] for message in seen_by_loguru) == ["a", "b", "c"]


def test_a_sink_that_logs_through_another_loggers_queue_makes_no_loop(logged, seen_by_loguru):
    loguru.logger.add(pylog.loguru_sink(), enqueue=True)
    with pylog.add_sink(lambda record: loguru.logger.info("echo")):
        log.info("one")
        for _ in range(3):
            pylog.flush()
            loguru.logger.complete()
    assert records.messages(logged.take()) == ["one", "echo"]


def test_the_handlers_filters_apply(logged, standard):
    standard.handlers[0].addFilter(lambda record: record.msg == "kept")
    standard.info("kept")
    standard.info("dropped")
    assert logged.one().message == "kept"


def test_native_records_reach_both_loggers_before_they_close_at_exit(job, extension):
    code = """
pylog.add_sink(lambda record: time.sleep(0.001))
import logging
from loguru import logger
logger.configure(handlers=[{"sink": "loguru.txt", "format": "{name} {message}"}])
logging.basicConfig(filename="std.txt", filemode="w", level=20, format="%(name)s %(message)s")
pylog.to_loguru(), pylog.to_logging()
native.native_threads(1, 100)
"""
    assert job.run(extension + code).stderr == ""
    expected = "".join(f"pylog.OPS {number}\n" for number in range(100))
    assert [(job.folder / name).read_text() for name in ("loguru.txt", "std.txt")] == [expected] * 2


def test_capture_follows_the_settings_and_is_up_to_date_inside_its_block(logged):
    with pylog.capture() as captured:
        log.debug("filtered")
        assert captured == []
        log.info("one", n=1)
        assert (len(captured), captured[0].fields) == (1, {"n": 1})
        captured.clear()
        with pylog.capture("DEBUG", "MEMORY") as inner:
            log.info("filtered")
            pylog.get_logger("MEMORY").debug("two")
    log.info("after")
    assert captured.messages == inner.messages == ["two"]
    assert records.messages(logged.take()) == ["one", "two", "after"]


def test_capture_with_logging_off_writes_nothing_and_leaves_it_off(job, extension):
    code = """
with pylog.capture() as captured:
    log.trace("python")
    native.native_log(b"OPS", b"c++")
log.error("after")
print(*captured.messages, pylog.get_log_level(), pylog.get_log_output_file_path())
"""
    result = job.run(extension + code, level="")
    assert (result.stdout, result.stderr) == (f"python c++ DISABLED {job.log}\n", "")
    assert list(job.folder.iterdir()) == []


def test_the_fixture_needs_no_set_up_and_imports_nothing_until_it_is_used(job):
    (job.folder / "test_theirs.py").write_text("""
import sys
def test_unused():
    assert "pylog" not in sys.modules
def test_used(pylog_records):
    import pylog
    pylog.get_logger("OPS").debug("seen")
    assert pylog_records.messages == ["seen"]
def test_afterwards():
    import pylog
    assert (pylog.get_log_level(), pylog.get_log_component()) == (4, "MEMORY")
""")
    result = job.run([sys.executable, "-m", "pytest"], level="ERR", component="MEMORY")
    assert "3 passed" in result.stdout

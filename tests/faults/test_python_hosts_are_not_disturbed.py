import signal
import subprocess
import sys

import pytest

from pylog import _installation
from pylog._core import native
from support import cpp, faults, processes, records


@pytest.mark.parametrize("sync", [0, 1])
def test_a_host_that_closes_every_descriptor_and_reuses_the_numbers(job, sync):
    code = """
        log.event_log("work", "step")
        log.info("before"); pylog.flush()
        os.closerange(3, 1024)
        own = [open(name, "ab+", buffering=0) for name in ("own", "ipex.log") * 6]
        meet_the_test()
        for _ in range(2):
            log.info("after"); pylog.flush(); time.sleep(0.02)
        assert all(os.path.samestat(os.fstat(f.fileno()), os.stat(f.name)) for f in own)
        os.kill(os.getpid(), 9)
    """
    host = faults.ready(job.start(code, sync=sync))
    job.run("log.info('other'); time.sleep(0.3)", sync=sync)
    assert processes.finish(host, -signal.SIGKILL).stderr == ""
    job.settle()
    job.run("log.info('last')")
    assert job.messages() == ["before", "other", "after", "after", "unfinished: work", "last"]
    assert (job.folder / "own").read_bytes() == b""


def test_with_its_standard_descriptors_closed_the_hosts_prints_do_not_reach_our_files(job):
    code = """
        os.closerange(0, 3)
        log.info("x")
        assert [os.open("own", os.O_RDWR | os.O_CREAT) for _ in range(3)] == [0, 1, 2]
        os._exit(0)
    """
    job.run(code)
    job.wait_for("\tx\n")


def test_a_host_with_no_descriptor_to_spare_runs_on(job):
    code = """
        import resource
        log.info("before"); pylog.flush()
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
        log.info("after"); pylog.flush()
    """
    job.run(code)
    job.settle()
    assert job.messages() == ["before", "after"]


def test_the_host_gets_no_thread_and_no_signal_handler(job):
    code = """
        def look():
            wanted = ("Threads", "SigCgt", "SigIgn", "SigBlk")
            return [line for line in open("/proc/self/status") if line.startswith(wanted)]
        before = look()
        with log.event("work"): log.info("x"); pylog.flush()
        assert look() == before, (look(), before)
    """
    job.run(code)
    assert len(job.records()) == 3


def test_a_host_that_ignores_sigchld_still_gets_a_writer(job):
    result = job.run("signal.signal(signal.SIGCHLD, signal.SIG_IGN); log.info('x'); os._exit(0)")
    job.wait_for("\tx\n")
    assert result.stderr == ""


def test_a_python_thread_may_be_the_reader_of_stderr(job):
    code = """
        reader, writer = os.pipe()
        os.dup2(writer, 2); os.close(writer)
        lines = []
        thread = threading.Thread(target=lambda: lines.extend(open(reader)))
        thread.start()
        for _ in range(20): log.info("x" * 100_000)
        os.close(2); thread.join()
        print(len(lines))
    """
    assert job.run(code, output="", component="APP", timeout=20).stdout == "20\n"


@pytest.mark.parametrize("options", [{}, {"sync": 1}, {"output": "/dev/null"}])
def test_daemon_threads_and_atexit_may_log_during_exit(job, options):
    code = """
        import atexit
        class Slow:
            def __str__(self): time.sleep(0); return "slow"
        def work(value):
            while True: log.info("{} {}", value, [1], value=[2])
        for value in (1, 2, Slow(), Slow()):
            threading.Thread(target=work, args=(value,), daemon=True).start()
        atexit.register(log.warning, "atexit")
        time.sleep(0.02)
    """
    for _ in range(3):
        assert job.run(code, split_size=100, **options).stderr == ""
    assert sum(piece.read_bytes().count(b"\tatexit\n") for piece in records.pieces(job.log)) == (
        0 if "output" in options else 3
    )


@pytest.mark.parametrize("first", ["ours", "theirs"])
@pytest.mark.parametrize("spdlog", ["pip", pytest.param("system", marks=pytest.mark.system)])
def test_another_spdlog_loaded_globally(job, program, spdlog, first):
    options = [cpp.SPDLOG_HEADERS] if spdlog == "pip" else ["-DFMT_HEADER_ONLY"]
    library = program("other_spdlog", "-shared", "-fPIC", *options, link=False)
    loads = {
        "ours": "import pylog",
        "theirs": f"theirs = ctypes.CDLL({str(library)!r}, os.RTLD_GLOBAL)",
    }
    code = f"""
import ctypes, os, sys
sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW)
{loads.pop(first)}
{loads.popitem()[1]}
pylog.get_logger().warning("{{}}", 2.25)
theirs.their_log()
"""
    result = job.run([sys.executable, "-c", code], level="WARN", format="%l %v")
    assert (result.stdout, job.log.read_text()) == (
        "theirs   2.2 with 2 loggers\n",
        "warning 2.25\n",
    )


def test_no_spdlog_or_fmt_symbol_is_exported():
    for library in (_installation.ROOT / "lib" / "liblogcore.so", native.__file__):
        symbols = subprocess.check_output(["nm", "-DC", library], text=True)
        assert "logcore::write" in symbols
        assert "spdlog" not in symbols
        assert "fmt::" not in symbols


def test_the_same_workload_gives_the_same_results_at_every_level(job):
    code = """
        import random
        random.seed(1)
        total = 0
        for n in range(200):
            with pylog.context(n=n), log.event("step", level="DEBUG") as event:
                total += random.random()
                log.trace("{:d}", total); log.info("{}", total, shape=(n,)); event.step("sum")
        print(total, random.random())
        sys.exit(5)
    """
    results = {
        (r.stdout, r.stderr) for r in (job.run(code, 5, level=level) for level in range(-1, 6))
    }
    assert len(results) == 1
    assert "cannot format" in records.messages(job.records())[1]

import os
import signal
import time

import pytest

from support import faults, processes

THOUSAND = "for n in range(1000): log.info('{}', n)\n"
EXPECTED = [str(n) for n in range(1000)]
DEATHS = {
    "SIGKILL": ("os.kill(os.getpid(), 9)", -signal.SIGKILL),
    "SIGSEGV": ("import ctypes; ctypes.string_at(0)", -signal.SIGSEGV),
    "abort": ("os.abort()", -signal.SIGABRT),
    "_exit": ("os._exit(3)", 3),
    "exec": ("os.execv('/bin/sh', ['sh', '-c', 'exit 4'])", 4),
    "group": ("os.killpg(0, 9)", -signal.SIGKILL),
}


@pytest.mark.parametrize("death", DEATHS)
def test_every_record_reaches_the_file_and_the_death_looks_the_same(job, death):
    statement, status = DEATHS[death]
    code = "import faulthandler; faulthandler.enable()\n" + THOUSAND + statement
    options = {"popen": {"start_new_session": True}}
    silent = job.run(code, status, level="OFF", **options)
    logged = job.run(code, status, **options)
    job.wait_for("\t999\n")
    assert job.messages() == EXPECTED

    def without_addresses(text):
        return [line for line in text.splitlines() if "0x" not in line]

    assert without_addresses(logged.stderr) == without_addresses(silent.stderr)
    job.settle()
    assert processes.journals(job.folder) == []


def test_an_exec_is_a_death_even_if_the_new_program_logs_to_the_same_file(job):
    second = processes.python("log.info('second'); meet_the_test()")
    host = job.start(f"log.event_log('first', 'step'); os.execv(sys.executable, {second!r})")
    faults.ready(host)
    job.wait_for("unfinished: first")
    processes.finish(host)
    assert sorted(job.messages()) == ["second", "unfinished: first"]


def test_a_parent_is_reported_dead_while_its_forked_child_lives(job):
    code = """
        log.event_log("parent", "step")
        if os.fork() == 0:
            meet_the_test()
            sys.exit()
        os._exit(0)
    """
    host = faults.ready(job.start(code))
    job.wait_for("unfinished: parent")
    processes.finish(host)
    assert job.messages() == ["unfinished: parent"]


def test_logging_goes_on_after_the_writer_is_killed(job):
    code = "for n in range(5): log.info('record {}', n); meet_the_test()"
    host = job.start(code)
    for n in range(5):
        faults.ready(host)
        job.wait_for(f"record {n}")
        faults.kill(faults.the_writer(job.folder))
        time.sleep(0.02)
        faults.go(host)
    processes.finish(host)
    assert job.messages() == [f"record {n}" for n in range(5)]
    assert processes.journals(job.folder) == []


def test_the_writer_keeps_nothing_of_its_first_host(job):
    """A pipeline must end with its own process, although the writer serves another."""
    first = faults.ready(
        job.start("log.info('x'); os.set_inheritable(os.dup(1), True); meet_the_test()")
    )
    writer = faults.the_writer(job.folder)
    second = faults.ready(job.start("log.info('y'); meet_the_test()"))
    processes.finish(first, timeout=10)
    assert processes.writers(job.folder) == [writer]
    assert os.readlink(f"/proc/{writer}/cwd") == "/"
    assert os.getsid(writer) != os.getsid(0)
    processes.finish(second)
    job.settle()
    assert list(job.folder.iterdir()) == [job.log]


def test_a_daemon_that_lets_go_of_its_stderr_frees_its_caller(job):
    code = """
        if os.fork(): os._exit(0)
        with log.event("serving"):
            out = os.open("ipex.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            os.dup2(out, 1); os.dup2(out, 2)
            while not os.path.exists("stop"): time.sleep(0.01)
            os._exit(0)
    """
    try:
        job.run(code, output="", level="WARN", timeout=10)
    finally:
        (job.folder / "stop").touch()
    job.wait_for("unfinished: serving")


def test_a_subreaper_writes_synchronously(job):
    prelude = "import ctypes; ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)\n"  # PR_SET_CHILD_SUBREAPER
    faults.ready(job.start(prelude + THOUSAND + "meet_the_test()"))
    assert (job.messages(), processes.writers(job.folder)) == (EXPECTED, [])


@pytest.mark.system
def test_a_crash_as_pid_1_of_a_container(job):
    code = (
        "assert os.getpid() == 1\n"
        + THOUSAND
        + "log.event_log('work', 'step'); import ctypes; ctypes.string_at(0)"
    )
    container = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    job.run([*container, *processes.python(code)], None)
    assert job.messages() == EXPECTED
    job.run("log.info('outside')")
    assert job.messages() == [*EXPECTED, "unfinished: work", "outside"]
    assert processes.journals(job.folder) == []

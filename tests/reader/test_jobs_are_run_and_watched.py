import os
import pty
import signal

import pytest

from support import processes, records
from support.reading import PYLOG, pylog


def start_run(job, code, *options, **popen):
    command = [*PYLOG, "run", *options, "--", *processes.python(code)]
    return job.start(command, level="\r", output='""', popen=popen)  # both mean unset


def test_run_logs_passes_the_status_on_and_sums_up_this_run_only(job):
    job.run("log.error('an earlier run')")
    code = "log.debug('hidden'); log.error('boom'); print(input()); sys.exit(3)"
    process = start_run(job, code)
    print("echo", file=process.stdin)
    result = processes.finish(process, status=3)
    assert job.messages() == ["an earlier run", "boom"]
    assert result.stdout == "echo\n"
    assert "1 error" in result.stderr
    assert "boom" in result.stderr
    assert "earlier" not in result.stderr


@pytest.mark.parametrize("output", ["logs/r{rank}.log", " \u201clogs/r{rank}.log\u201d\r"])
def test_run_takes_the_settings(job, output):
    code = "log.debug('app'); pylog.get_logger('OPS').debug('ops')"
    options = "--level", "debug", "--component", "OPS", "--output", output
    assert "1 record" in processes.finish(start_run(job, code, *options)).stderr
    assert records.messages(records.read(job.folder / "logs/r0.log")) == ["ops"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP])
def test_run_passes_a_signal_on_and_dies_of_it_too(job, number):
    process = start_run(job, "with log.event('load'): time.sleep(60)")
    job.wait_for("load")
    process.send_signal(number)
    assert "unfinished: load" in processes.finish(process, status=-number).stderr


def start_on_terminal(job, code):
    """The terminal is that of a new session, which `run` leads, as under `ssh -t`."""
    ours, theirs = pty.openpty()
    name = os.ttyname(theirs)
    process = start_run(
        job, code, start_new_session=True, preexec_fn=lambda: os.open(name, os.O_RDWR)
    )
    job.wait_for("ready")
    os.close(theirs)
    return process, ours


def test_a_hang_up_of_the_terminal_reaches_the_command(job):
    process, terminal = start_on_terminal(job, "log.info('ready'); time.sleep(10)")
    os.close(terminal)
    processes.finish(process, status=-signal.SIGHUP)


def test_ctrl_c_reaches_the_command_once(job):
    code = """
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        log.info("ready")
        sender = signal.sigwaitinfo([signal.SIGINT]).si_pid
        print(sender, signal.sigtimedwait([signal.SIGINT], 0.5))
    """
    process, terminal = start_on_terminal(job, code)
    os.write(terminal, b"\x03")
    assert processes.finish(process).stdout == "0 None\n"
    os.close(terminal)


def test_run_refuses_what_cannot_work(tmp_path):
    assert "cannot run nothing" in pylog(tmp_path, "run", "--", "nothing", status=127).stderr
    assert "a level is" in pylog(tmp_path, "run", "--level", "x", "touch", "ran", status=1).stderr
    assert "logged nothing" in pylog(tmp_path, "run", "ls", "-l").stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("settings", [{}, {"sync": 1}, {"format": "ipex"}, {"level": "WARN"}])
def test_ps_shows_each_thread_s_work(job, settings):
    code = """
        inside = threading.Barrier(3)
        def work(name):
            with log.event(name, shard=3) as event:
                event.step("parse")
                inside.wait()
                sys.stdin.read()
        for name in "load", "save":
            threading.Thread(target=work, args=[name]).start()
        inside.wait()
        print(flush=True)
    """
    producer = job.start(code, env={"RANK": 2}, **settings)
    producer.stdout.readline()
    running = records.parse(pylog(job.folder, "ps", "--json").stdout)
    assert sorted(records.messages(running)) == ["running: load", "running: save"]
    assert {(each.rank, each.pid, each.fields["step"]) for each in running} == {
        (2, producer.pid, "parse")
    }
    assert len({each.tid for each in running}) == 2
    assert pylog(job.folder, "ps").stdout.count("shard=3 step=parse") == 2

    processes.finish(producer)
    job.settle()
    assert "No process" in pylog(job.folder, "ps").stdout


def test_doctor_finds_a_sound_installation_sound(job):
    shown = pylog(job.folder, "doctor", output=job.log, rotate_size="2 GB", timeout=400).stdout
    assert "works: a trial operator was logged" in shown
    assert "2 GB (from the environment)" in shown
    assert "120.0 (default)" in shown
    assert f"written and read back in {job.folder}" in shown
    assert not any(job.folder.iterdir())


def test_doctor_gives_each_problem_a_fix(job):
    env = {"CXX": "no-compiler", "XDG_CACHE_HOME": job.folder / "cache", "ITEX_VERBOSE": 3}
    shown = pylog(
        job.folder, "doctor", status=1, env=env, levle=2, ranks="x", output=job.folder
    ).stdout
    for text in (
        "a trial operator was not logged",
        "apt install g++",
        "did you mean IPEX_LOG_LEVEL?",
        "'x' is not valid",
        "INFO (from ITEX_VERBOSE)",
        f"{job.folder} cannot be written",
        "Problems: 5",
    ):
        assert text in shown

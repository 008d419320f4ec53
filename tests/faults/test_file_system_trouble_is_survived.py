import fcntl
import os
import shutil
import subprocess
import textwrap

import pytest

from pylog import _installation
from support import faults, numbered, processes, records
from support.records import numbers

TWO_BATCHES = """
    for n in range(100): log.info("{} {}", n, "x" * 100)
    pylog.flush(); meet_the_test()
    for n in range(100, 200): log.info("{} {}", n, "x" * 100)
"""
FULL_DISK = """
    log.info("before"); pylog.flush()
    fill()
    for n in range(60_000): log.info("{} {}", n, "x" * 100)
    pylog.flush()
    assert open("ipex.1.log").read() == "old\\n"
    free(); time.sleep(0.05)
    log.info("after"); pylog.flush()
    print(pylog.stats()["dropped"])
"""


def in_own_mounts(setup, code):
    """The command that runs `code` after the shell line `setup`, in a mount namespace."""
    shell = ["sh", "-c", f'{setup} && exec "$@"', "sh"]
    return ["unshare", "--map-root-user", "--mount", *shell, *processes.python(code)]


def check_full_disk(result, written):
    (warning,) = processes.warnings(result.stderr)
    assert "No space left" in warning
    before, *kept, notice, after = written
    assert (before.message, after.message, notice.level) == ("before", "after", "WARN")
    assert numbers(kept) == list(range(len(kept)))
    assert notice.fields["lost"] == int(result.stdout.split()[0]) == 60_000 - len(kept) > 0


@pytest.mark.parametrize("sync", [0, 1])
def test_the_disk_fills_and_then_frees_up(job, program, sync):
    (job.folder / "ipex.1.log").write_text("old\n")
    controls = "fill = lambda: open('full', 'w').close(); free = lambda: os.unlink('full')\n"
    env = faults.injected(program, job.folder, while_=job.folder / "full")
    result = job.run(controls + textwrap.dedent(FULL_DISK), env=env, sync=sync)
    check_full_disk(result, records.parse(job.log.read_text()))


@pytest.mark.system
def test_a_real_disk_fills_and_then_frees_up(job):
    controls = """
        open("ipex.1.log", "w").write("old\\n")
        def fill(): os.system("cat /dev/zero > filler 2> /dev/null")
        def free(): os.unlink("filler")
    """
    code = textwrap.dedent(controls) + textwrap.dedent(FULL_DISK) + "os.system('cp ipex.log ..')"
    mount = "mkdir small && mount -t tmpfs -o size=16m none small && cd small"
    words = in_own_mounts(mount, code)
    check_full_disk(job.run(words, output="ipex.log"), job.records())


def test_a_folder_that_becomes_unwritable_lets_the_file_grow(job):
    options = {"rotate_size": "20KB", "popen": {"preexec_fn": faults.obey_permissions}}
    host = faults.ready(job.start(TWO_BATCHES, **options))
    job.folder.chmod(0o500)
    (warning,) = processes.warnings(processes.finish(host).stderr)
    job.folder.chmod(0o700)
    assert "rotate" in warning
    assert numbers(job.records()) == list(range(200))


def test_a_writable_file_in_an_unwritable_folder(job):
    job.log.touch()
    job.folder.chmod(0o500)
    result = job.run("log.info('x'); os._exit(0)", popen={"preexec_fn": faults.obey_permissions})
    job.settle()
    job.folder.chmod(0o700)
    assert (job.messages(), result.stderr) == (["x"], "")


@pytest.mark.parametrize("cause", ["unsupported", "held"])
def test_without_the_files_lock_records_are_still_written(job, program, cause):
    env = faults.injected(program, job.folder, call="flock", at=1, kind="forever")
    with job.log.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        result = job.run(TWO_BATCHES, env=env if cause == "unsupported" else {}, split_size=1)
    (warning,) = processes.warnings(result.stderr)
    assert "lock" in warning
    assert numbers(job.records()) == list(range(200))


@pytest.mark.parametrize("writer", [None, "#!/bin/sh\nexit 1\n"])
def test_without_a_writer_records_are_written_directly(job, writer):
    library = _installation.ROOT / "lib" / "liblogcore.so"
    shutil.copy(library, job.folder)
    if writer:
        (job.folder / "logcore-writer").write_text(writer)
        (job.folder / "logcore-writer").chmod(0o755)
    env = {"LD_PRELOAD": job.folder / "liblogcore.so"}
    result = job.run("log.info('x'); log.info('y'); os._exit(0)", env=env)
    (warning,) = processes.warnings(result.stderr)
    assert "logcore-writer" in warning
    assert job.messages() == ["x", "y"]


@pytest.mark.system
@pytest.mark.parametrize("method", ["create", "copytruncate", "nocreate"])
def test_logrotate(job, method):
    host = faults.ready(job.start(TWO_BATCHES))
    configuration = job.folder / "logrotate.conf"
    configuration.write_text(f"{job.log} {{\n{method}\nrotate 1\n}}\n")
    configuration.chmod(0o600)
    subprocess.run(["logrotate", "-f", "-s", job.folder / "state", configuration], check=True)
    assert processes.finish(host).stderr == ""
    assert numbers(records.parse((job.folder / "ipex.log.1").read_text())) == list(range(100))
    assert numbers(job.records()) == list(range(100, 200))


@pytest.mark.parametrize(
    "action", ["rm ipex.log", "truncate -s 0 ipex.log", "mv ipex.log old", "rm -r ../logs"]
)
def test_new_records_reach_the_configured_path_whatever_became_of_the_file(job, action):
    path = job.folder / "logs" / "ipex.log"
    host = faults.ready(job.start(TWO_BATCHES + "    os._exit(0)", output=path))
    subprocess.run(action.split(), cwd=path.parent, check=True)
    assert processes.finish(host).stderr == ""
    job.settle()
    assert numbers(records.read(path)) == list(range(100, 200))


@pytest.mark.parametrize(
    "path", [".", "new/", "/proc/nothing/ipex.log", "/dev/null/ipex.log", "/dev/fd/99"]
)
def test_a_path_that_cannot_be_opened(job, path):
    stderr = job.run(
        "log.info('x'); pylog.set_log_component('APP'); log.info('y')", output=path
    ).stderr
    warning, *lines = stderr.splitlines(keepends=True)
    assert warning.startswith("ipex-log: IPEX_LOG_OUTPUT")
    assert records.messages(records.parse("".join(lines))) == ["x", "y"]

    code = f"""
        try: pylog.set_log_output_file_path({path!r})
        except OSError as error: log.info("refused")
        else: sys.exit("accepted")
        assert pylog.get_log_output_file_path() == {str(job.log)!r}
    """
    job.run(code, level="OFF")
    assert os.listdir(job.folder) == []
    job.run(code)
    assert job.messages() == ["refused"]


def test_two_journals_share_one_file_as_two_hosts_do(job, program):
    elsewhere = faults.injected(program, job.folder, nfs=1)
    hosts = [
        job.start(
            numbered.command(program("producer"), name, 2, 20_000, flush_every=50),
            env=env,
            split_size="100KB",
        )
        for name, env in (("here", {}), ("there", elsewhere))
    ]
    for host in hosts:
        processes.finish(host)
    assert numbered.check(job.log, 100 << 10) == 80_000


@pytest.mark.system
def test_on_a_containers_overlay_file_system(job):
    code = """
        import subprocess
        child = "import os, pylog; pylog.get_logger().event_log('work', 'step'); os._exit(1)"
        for n in range(1000): log.info("{}", n)
        subprocess.run([sys.executable, "-c", child])
        while "unfinished" not in open("ipex.log").read(): time.sleep(0.01)
        assert [name for name in os.listdir() if name.endswith(".journal")]
        os.system("cp ipex*.log ../..")
    """
    mount = (
        "mkdir t && mount -t tmpfs none t && cd t && mkdir l u w m && "
        "mount -t overlay -o lowerdir=l,upperdir=u,workdir=w none m && cd m"
    )
    words = in_own_mounts(mount, code)
    assert job.run(words, output="ipex.log", rotate_size="20KB", timeout=20).stderr == ""
    assert job.messages() == [*map(str, range(1000)), "unfinished: work"]

import lzma
import os
import random
import stat
from pathlib import Path

import pytest

from pylog._core import native
from support import faults, processes, records

COUNTED = [str(n) for n in range(1000)]
EVERYTHING = [*COUNTED, "unfinished: load"]
# The layout of docs/journal.md. The header's members follow the version, up to the second slot.
RING_AT, RING_SIZE = 64 << 10, 4 << 20
HEADER_MEMBERS = range(12, 560)


def make_orphan(job, **options):
    """Kills a producer and its writer together, with all its records still in the journal."""
    code = """
        log.event_log("load", "read", "a.csv")
        pylog.flush()
        meet_the_test()
        for n in range(1000): log.info("{}", n)
        meet_the_test()
    """
    faults.orphan_the_journal(job.start(code, **options), job.folder)
    assert job.messages() == []
    return next(iter(processes.journals(job.folder)), None)


def unwritten(job):
    return records.messages(records.parse(native.unwritten_lines(bytes(job.log)).decode()))


def patch(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def test_readers_see_an_orphan_and_the_next_run_appends_it_first(job):
    journal = make_orphan(job)
    assert stat.S_IMODE(journal.stat().st_mode) == 0o600
    assert unwritten(job) == unwritten(job) == EVERYTHING
    assert job.run("log.info('next')").stderr == ""
    assert (job.messages(), unwritten(job)) == ([*EVERYTHING, "next"], [])
    assert processes.journals(job.folder) == []


def test_an_orphan_of_another_boot_is_recovered_once_by_many_who_start_together(job):
    make_orphan(job).rename(job.folder / ".ipex.log.0123456789abcdef.journal")
    for process in [job.start("log.info('next')") for _ in range(8)]:
        assert processes.finish(process).stderr == ""
    logged = job.messages()
    assert ([m for m in logged if m != "next"], logged.count("next")) == (EVERYTHING, 8)


def test_an_orphan_keeps_its_own_size_settings(job):
    make_orphan(job, split_size="4KB")
    job.run("log.info('next')", rotate_size="4KB", rotate_count=1)
    assert set(EVERYTHING) <= set(job.messages())


def test_a_recovery_that_is_killed_is_finished_by_the_next(job, program):
    make_orphan(job, split_size="32KB")
    for at in range(1, 5):
        env = faults.injected(program, job.folder, call="write", at=min(at, 2), kind="kill")
        job.run("log.debug('x'); pylog.set_log_level('WARN')", None, env=env, sync=1)
    job.run("log.info('next')")
    assert job.messages() == [*EVERYTHING, "next"]


def test_on_a_network_file_system_the_journal_is_local_and_still_recovered(job, program):
    env = faults.injected(program, job.folder, nfs=1)
    assert make_orphan(job, env=env) is None
    assert unwritten(job) == EVERYTHING
    job.run("log.info('next')", env=env)
    assert job.messages() == [*EVERYTHING, "next"]


def test_in_sync_mode_stalls_and_deaths_show_when_the_log_is_read(job):
    code = "with log.event('work', level='DEBUG'): meet_the_test()"
    host = faults.ready(job.start(code, sync=1, stall_seconds=0.05))
    assert processes.wait_until(lambda: unwritten(job)) == ["stalled: work"]
    (running,) = records.parse(native.running_lines(bytes(job.log)).decode())
    assert (running.message, running.pid) == ("running: work", host.pid)
    faults.kill(host.pid)
    assert (unwritten(job), native.running_lines(bytes(job.log))) == (["unfinished: work"], b"")


def test_the_readable_part_of_a_damaged_ring_is_kept(job):
    patch(make_orphan(job), RING_AT + 8192, bytes(4096))
    (warning,) = processes.warnings(job.run("log.info('next')").stderr)
    assert "damaged" in warning
    logged = job.messages()
    assert 900 < len(logged) < 1000
    assert logged == [m for m in [*EVERYTHING, "next"] if m in logged]
    assert job.run("log.info('again')").stderr == ""


def test_a_journal_that_was_cut_short_gives_what_it_has(job):
    os.truncate(make_orphan(job), RING_AT + 20_000)
    assert len(processes.warnings(job.run("log.info('next')").stderr)) == 1
    *kept, last = job.messages()
    assert (kept, last) == (COUNTED[: max(len(kept), 200)], "next")


@pytest.mark.parametrize(("offset", "data"), [(8, b"\x63"), (0, b"NOTOURS!")])
def test_a_journal_of_another_version_is_set_aside_with_one_warning(job, offset, data):
    patch(make_orphan(job), offset, data)
    runs = [job.run("log.info('next')").stderr for _ in range(2)]
    assert len(processes.warnings("".join(runs))) == 1
    assert job.messages() == ["next", "next"]
    (kept,) = job.folder.glob(".*.damaged")
    assert b"\t999\n" in kept.read_bytes()


def test_random_damage_never_crashes_or_hangs_the_next_run(job):
    journal, chance = make_orphan(job), random.Random(1)
    intact = journal.read_bytes()
    used = [
        at for at, byte in enumerate(intact) if byte and not RING_AT <= at < RING_AT + RING_SIZE
    ]
    for _ in range(40):
        journal.write_bytes(intact)
        for at in chance.sample(used, 4) + chance.sample(HEADER_MEMBERS, 4):
            patch(journal, at, chance.randbytes(chance.choice([1, 8])))
        result = job.run("log.info('next')", timeout=20)
        assert len(processes.warnings(result.stderr)) <= 1
        assert job.log.read_bytes().endswith(b"\tnext\n")
        job.settle()
        for path in job.folder.iterdir():
            path.unlink()


def test_a_link_in_the_journals_place_is_not_followed(job):
    journal = make_orphan(job)
    precious = job.folder / "precious"
    precious.write_text("precious")
    journal.unlink()
    journal.symlink_to(precious)
    job.run("log.info('next')")
    assert (precious.read_text(), job.messages()) == ("precious", ["next"])


def test_a_journal_of_format_version_1_is_recovered(job):
    """The fixture is what make_orphan left when version 1 was released. Never remake it."""
    fixture = Path(__file__).with_name("version-1.journal.xz")
    (job.folder / ".ipex.log.0123456789abcdef.journal").write_bytes(
        lzma.decompress(fixture.read_bytes())
    )
    assert job.run("log.info('next')").stderr == ""
    assert job.messages() == [*EVERYTHING, "next"]
    assert job.records()[-2].fields["steps"][0]["message"] == "a.csv"

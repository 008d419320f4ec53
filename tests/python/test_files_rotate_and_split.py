import gzip
import os
import subprocess
import time

import pytest

from support import faults, processes, records
from support.records import numbers

MEGABYTE = 1 << 20


def count_to(last, first=0, width=100):
    return f"for n in range({first}, {last}): log.info('{{}} {{}}', n, 'x' * {width})\n"


def names(job):
    return [piece.name for piece in records.pieces(job.log)]


def test_rotation_keeps_nine_files_and_the_newest_records(job):
    job.run(count_to(100_000), rotate_size=1)
    assert names(job) == [f"ipex.{age}.log" for age in range(9, 0, -1)] + ["ipex.log"]
    assert all(MEGABYTE - 200 < p.stat().st_size <= MEGABYTE for p in records.pieces(job.log)[:-1])
    kept = numbers(job.records())
    assert kept == list(range(kept[0], 100_000))


@pytest.mark.parametrize(("count", "expected"), [(0, []), (2, ["ipex.2.log", "ipex.1.log"])])
def test_the_rotate_count(job, count, expected):
    job.run(count_to(2000), rotate_size="10KB", rotate_count=count)
    assert names(job) == [*expected, "ipex.log"]


def test_a_split_size_alone_keeps_everything_across_runs(job):
    job.run(count_to(50_000), split_size=1)
    job.run(count_to(100_000, 50_000), split_size=1, rotate_size=0.1, rotate_count=1)
    pieces = records.pieces(job.log)
    assert len(pieces) > 11
    assert names(job) == [f"ipex.{n:05}.log" for n in range(1, len(pieces))] + ["ipex.log"]
    assert all(piece.stat().st_size <= MEGABYTE for piece in pieces)
    assert numbers(job.records()) == list(range(100_000))


def test_the_numbers_of_compressed_or_deleted_pieces_are_not_used_again(job):
    (job.folder / "ipex.00007.log.gz").write_bytes(gzip.compress(b""))
    job.run(count_to(100), split_size="10KB")
    assert names(job) == ["ipex.00008.log", "ipex.log"]


@pytest.mark.parametrize("name", ["log", ".hidden", "a.b/run.v2.jsonl", "ä 'x'.log", "n" * 240])
def test_any_file_name_splits(job, name):
    result = job.run(count_to(100), output=name, split_size="10KB")
    path = job.folder / name
    assert (numbers(records.read(path)), result.stderr) == (list(range(100)), "")
    assert len(records.pieces(path)) == 2


def test_tail_follows_across_rotations(job):
    code = """
        for batch in range(30):
            for n in range(1000): log.info("{} {}", batch * 1000 + n, "x" * 100)
            meet_the_test()
    """
    job.log.touch()
    with subprocess.Popen(
        ["tail", "-F", "-n+1", job.log],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as tail:
        try:
            host = job.start(code, rotate_size=1, component="APP")
            for batch in range(30):
                faults.ready(host)
                lines = "".join(tail.stdout.readline() for _ in range(1000))
                assert numbers(records.parse(lines)) == list(
                    range(batch * 1000, batch * 1000 + 1000)
                )
                faults.go(host)
        finally:
            tail.kill()
    assert len(names(job)) == 5


def test_a_record_shows_with_no_flush_and_flush_needs_no_wait(job):
    code = """
        for n in range(3):
            time.sleep(0.25 * n)  # the writer goes from napping to sleeping
            log.info("live {}", n)
            meet_the_test()
        for n in range(200):
            log.info("flushed {}", n)
            pylog.flush()
            assert open("ipex.log").read().endswith(f"flushed {n}\\n")
    """
    host = job.start(code)
    for n in range(3):
        faults.ready(host)
        job.wait_for(f"live {n}")
        faults.go(host)
    processes.finish(host)


def test_sync_writes_before_the_call_returns_with_no_writer(job):
    faults.ready(job.start("log.info('x'); meet_the_test()", sync=1))
    assert (job.messages(), processes.writers(job.folder)) == (["x"], [])


def test_a_record_over_the_limit_is_whole_in_a_file_of_its_own(job):
    job.run("log.info('before'); log.info('x' * 5_000_000); log.info('after')", rotate_size=1)
    before, large, after = (records.parse(p.read_text(), True) for p in records.pieces(job.log))
    assert (before[-1].message, after[-1].message) == ("before", "after")
    assert records.messages(large) == ["x" * 5_000_000]


def test_each_new_file_repeats_the_live_processes_start_up_records(job, program):
    job.run("log.info('a process that has ended')")
    other = faults.ready(job.start("log.info('x'); meet_the_test()"))
    job.run([program("macros"), "announcing"], level="", split_size="8KB")
    _, *later = records.pieces(job.log)
    assert later
    for piece in later:
        head = records.parse(piece.read_text(), startup=True)[:4]
        assert sorted(records.messages(head[:3])) == ["device", "settings", "settings"]
        assert [r.fields.get("repeated") for r in head] == [True, True, True, None]
        assert other.pid in {r.pid for r in head}


def test_the_latest_explicit_size_wins_with_one_warning(job):
    first = faults.ready(
        job.start("log.info('0'); meet_the_test()\n" + count_to(1000), rotate_size=5)
    )
    second = job.run("log.info('0'); log.info('0')", rotate_size="50KB")
    unset = job.run("log.info('0')")
    stderr = processes.finish(first).stderr + second.stderr + unset.stderr
    (warning,) = processes.warnings(stderr)
    assert "size" in warning
    assert [piece.stat().st_size <= 50 << 10 for piece in records.pieces(job.log)] == [True] * 4


def test_a_link_to_the_log_stays_a_link(job):
    (job.folder / "link.log").symlink_to("ipex.log")
    job.run(count_to(100), output="link.log", split_size="10KB")
    assert (job.folder / "link.log").is_symlink()
    assert numbers(job.records()) == list(range(100))


def test_a_torn_last_line_of_another_program_is_not_joined_to_ours(job):
    job.log.write_text("torn")
    job.run("log.info('x')", component="APP")
    torn, ours = job.log.read_text().splitlines()
    assert (torn, records.parse_line(ours).message) == ("torn", "x")


def test_stdout_shares_its_position_with_the_hosts_writes_and_is_not_rotated(job):
    code = "print('first', flush=True)\n" + count_to(100) + "print('last')"
    with job.log.open("w") as file:
        result = job.run(code, output="/dev/stdout", rotate_size="1KB", popen={"stdout": file})
    first, *middle, last = job.log.read_text().splitlines(keepends=True)
    assert (first, last, result.stderr) == ("first\n", "last\n", "")
    assert numbers(records.parse("".join(middle))) == list(range(100))
    assert list(job.folder.iterdir()) == [job.log]


def test_a_slow_pipe_gets_every_line_whole_from_several_threads(job):
    os.mkfifo(job.log)
    code = """
        def work():
            for n in range(20): log.info("{} {}", n, "x" * 100_000)
        for _ in range(4): threading.Thread(target=work).start()
    """
    host = job.start(code, rotate_size="1KB")
    with job.log.open() as pipe:
        time.sleep(0.1)
        assert sorted(numbers(records.parse(pipe.read()))) == sorted([*range(20)] * 4)
    assert processes.finish(host).stderr == ""

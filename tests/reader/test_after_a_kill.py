"""What only an orphaned journal holds is read too."""

import pytest

from support import faults, records
from support.reading import PYLOG, pylog

PRODUCER = """
log.info("first")
pylog.flush()
meet_the_test()
with log.event("load", shard=3) as event:
    for number in range(1000):
        log.info("record {}", number)
    event.step("parse")
    meet_the_test()
"""


def kill_writer_and_producer(job, **settings):
    faults.orphan_the_journal(job.start(PRODUCER, **settings), job.folder)
    assert "record 999" not in job.log.read_text()


@pytest.mark.parametrize("format", ["text", "json"])
def test_cat_shows_every_record_and_the_unfinished_work(job, format):
    kill_writer_and_producer(job, format=format)
    before = {path: path.read_bytes() for path in job.folder.iterdir()}

    shown = records.parse(pylog(job.folder, "cat", "ipex.log").stdout)

    numbered = [f"record {number}" for number in range(1000)]
    assert records.messages(shown) == ["first", "load", *numbered, "", "unfinished: load"]
    assert shown[-1].level == "ERR"
    assert shown[-1].fields.items() >= {"unfinished": True, "step": "parse", "shard": 3}.items()
    assert records.parse(pylog(job.folder, "tail", "-n3").stdout) == shown[-3:]
    assert {path: path.read_bytes() for path in job.folder.iterdir()} == before


def test_following_does_not_repeat_what_the_next_run_recovers(job):
    kill_writer_and_producer(job)
    follower = job.start([*PYLOG, "tail", "-f", "-n", "2000"])
    lines = [follower.stdout.readline()]
    job.run('log.info("next run")')
    while "next run" not in lines[-1]:
        lines.append(follower.stdout.readline())
    assert records.parse("".join(lines)) == job.records()

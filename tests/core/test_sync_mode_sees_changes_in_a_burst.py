"""In a burst, sync mode does not check the file for each record. The program must not notice."""

import pytest

from support import records


@pytest.mark.parametrize("change", ["renames", "deletes"])
def test_the_next_record_reaches_the_path(job, program, change):
    job.run([program("bursts"), change], sync=1)
    assert job.messages() == ["after"]


def test_the_programs_own_file_gets_no_record(job, program):
    job.run([program("bursts"), "reuses_descriptors"], sync=1)
    assert (job.folder / "own").read_bytes() == b""
    assert job.messages() == ["before"] * 2000 + ["after"]


def test_a_file_size_limit_raises_no_signal(job, program):
    job.run([program("bursts"), "limits_file_sizes"], sync=1)
    assert job.messages() == ["before"] * 2000


def test_what_another_host_appends_counts_toward_the_limit(job, program):
    job.run([program("bursts"), "appends_as_another_host"], sync=1, split_size=1)
    pieces = [piece.read_bytes() for piece in records.pieces(job.log)]
    assert max(map(len, pieces)) <= 2**20
    assert sum(piece.count(b"\tafter\n") for piece in pieces) == 20_000

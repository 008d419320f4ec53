"""Runs programs/producer.cpp, and checks that its records are in a log once, whole and in order."""

import re
import struct
from collections import Counter

from support.records import pieces

HEAD = rb"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}[+-]\d\d:\d\d\t"
NUMBERED = re.compile(HEAD + rb"INFO\tAPP\t\d+:\d+\t(\S+) (\d+) (\d+) (x*)\.\n")
OTHER = re.compile(
    HEAD + rb"(?:INFO\tRUNTIME/settings|WARN\tRUNTIME/log|ERR\tOPS)\t\d+:\d+\t"
    rb"(?:unfinished: (\S+)|[^\t]*)\t\{[^\t]*\}\n"
)


def command(producer, name, threads=1, count=1000, longest=100, flush_every=0):
    return [producer, "numbered", name, threads, count, longest, flush_every]


def acknowledged(folder):
    """For each thread that has begun its scope, how many of its calls returned."""
    counts = {}
    for path in folder.glob("*.acks"):
        for thread, (ack,) in enumerate(struct.iter_unpack("q", path.read_bytes())):
            if ack:
                counts[f"{path.stem}.{thread}".encode()] = ack - 1
    return counts


def check(log, limit=None, killed=None):
    """Returns the number of records. `killed` names the producers that must be reported dead."""
    seen, deaths = Counter(), Counter()
    for piece in pieces(log):
        lines = 0
        with piece.open("rb") as file:
            for line in file:
                lines += 1
                if match := NUMBERED.fullmatch(line):
                    source, number, size, padding = match.groups()
                    assert len(padding) == int(size), f"torn: {line[:200]}"
                    assert int(number) <= seen[source], f"lost: {source} {seen[source]}"
                    assert int(number) == seen[source], f"doubled: {line[:200]}"
                    seen[source] += 1
                else:
                    match = OTHER.fullmatch(line)
                    assert match, f"torn: {line[:300]}"
                    deaths[match[1]] += 1
        assert limit is None or lines == 1 or piece.stat().st_size <= limit, f"too large: {piece}"
    for source, count in acknowledged(log.parent).items():
        assert seen[source] >= count, f"lost: {source} {seen[source]} of {count}"
        assert seen[source] <= count + 1, f"doubled: {source} has records that it never made"
        if killed is not None:
            expected = int(source.decode().rpartition(".")[0] in killed)
            assert deaths[source] == expected, f"{deaths[source]} death records for {source}"
    return seen.total()

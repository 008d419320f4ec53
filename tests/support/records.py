"""Reads logs as docs/formats.md describes them, strictly, and without the product's own reader."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

TEXT_LINE = re.compile(
    r"(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}[+-]\d\d:\d\d)\t"
    r"(?P<level>TRACE|DEBUG|INFO|WARN|ERR|CRITICAL)\t"
    r"(?P<component>OPS|SYNGRAPH|MEMORY|RUNTIME|APP)(?:/(?P<sub>[^\t]+))?\t"
    r"(?:r(?P<rank>\d+):)?(?P<pid>\d+):(?P<tid>\d+)\t(?P<message>[^\t]*)(?:\t(?P<fields>\{.*\}))?"
)
ESCAPE = re.compile(rb"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|(.))")
SHORT_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"\\": b"\\"}
BYTE_CHARACTER = re.compile("[\U0010fe80-\U0010feff]")


@dataclass
class Record:
    time: datetime
    level: str
    component: str
    sub: str
    rank: int | None
    pid: int
    tid: int
    message: str
    fields: dict


def as_text(raw):
    return raw.decode("utf-8", "surrogateescape")


def unescape_column(text):
    def replace(match):
        byte, character, short = match.groups()
        if byte:
            return bytes([int(byte, 16)])
        return chr(int(character, 16)).encode() if character else SHORT_ESCAPES[short]

    return as_text(ESCAPE.sub(replace, text.encode()))


def restore_bytes(value):
    if isinstance(value, str):
        stray = BYTE_CHARACTER.sub(lambda match: chr(0xDC00 + ord(match[0]) % 256), value)
        return as_text(stray.encode("utf-8", "surrogateescape"))
    if isinstance(value, list):
        return [restore_bytes(item) for item in value]
    if isinstance(value, dict):
        return {restore_bytes(key): restore_bytes(item) for key, item in value.items()}
    return value


def strict_json(text):
    def no_constant(name):
        raise AssertionError(f"{name} is not JSON")

    def no_repeats(pairs):
        assert len(dict(pairs)) == len(pairs), f"a key repeats in {text[:200]}"
        return dict(pairs)

    value = json.loads(text, parse_constant=no_constant, object_pairs_hook=no_repeats)
    return restore_bytes(value) if "\\udbff" in text else value


def parse_line(line):
    if line.startswith("{"):
        values = {"rank": None, **strict_json(line)}
        return Record(**{**values, "time": datetime.fromisoformat(values["time"])})
    match = TEXT_LINE.fullmatch(line)
    assert match, f"not a record: {line[:300]!r}"
    return Record(
        datetime.fromisoformat(match["time"]),
        match["level"],
        match["component"],
        unescape_column(match["sub"] or ""),
        None if match["rank"] is None else int(match["rank"]),
        int(match["pid"]),
        int(match["tid"]),
        unescape_column(match["message"]),
        strict_json(match["fields"] or "{}"),
    )


def parse(text, startup=False):
    """The records of a log's text; the core's `settings` records only with `startup`."""
    assert text == "" or text.endswith("\n"), f"the last line is torn: {text[-200:]!r}"
    records = [parse_line(line) for line in text.split("\n")[:-1]]
    return [r for r in records if startup or (r.component, r.sub) != ("RUNTIME", "settings")]


def pieces(path):
    """A log's files, oldest first."""
    path = Path(path)
    numbered = {}
    for piece in path.parent.glob(f"{path.stem}.*{path.suffix}"):
        number = piece.name[len(path.stem) + 1 :].removesuffix(path.suffix)
        if number.isdigit():
            numbered[int(number) if len(number) >= 5 else -int(number)] = piece
    return [numbered[key] for key in sorted(numbered)] + ([path] if path.exists() else [])


def read(path, startup=False):
    """The records of a log and of its rotated or split pieces."""
    return [r for piece in pieces(path) for r in parse(piece.read_bytes().decode(), startup)]


def messages(records):
    return [record.message for record in records]


def numbers(records):
    """The number that each message begins with."""
    return [int(record.message.split()[0]) for record in records]

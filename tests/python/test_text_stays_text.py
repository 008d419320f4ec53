import functools
import json
import re
import time
import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pylog
from support import processes, records, terminal

FAKE = "\n2027-01-01T00:00:00.000000+00:00\tERR\tOPS\t1:1\tforged"
NASTY = [
    FAKE,
    "\r",
    "\t",
    "\x1b[2J",
    "\\n",
    "\\",
    '"',
    "\x9b",
    "\u2028",
    "\u202e",
    "\U0010fe80",
    "\0",
]
any_text = st.lists(
    st.binary(max_size=40).map(records.as_text) | st.text(max_size=40) | st.sampled_from(NASTY),
    max_size=4,
).map(lambda parts: records.as_text("".join(parts).encode("utf-8", "surrogateescape")))


def is_inert(line):
    return all(c == "\t" or unicodedata.category(c) not in ("Cc", "Zl", "Zp") for c in line)


@pytest.mark.parametrize("format", ["text", "json"])
@given(text=any_text)
def test_any_text_in_any_place_is_one_record_and_comes_back(logged, format, text):
    log = pylog.get_logger("OPS", "s" + text).bind(**{"bound" + text: text})
    with pylog.configure(format=format, component="OPS"):
        log.info("{}", text, **{"f" + text: [text], "g": {text: text}})
        log.event_end("INFO", text, text, text)
        written = logged.take_text()
    assert all(map(is_inert, written.split("\n")))
    record, step = records.parse(written)
    assert (record.message, record.sub) == (text, "s" + text)
    assert record.fields == {"bound" + text: text, "f" + text: [text], "g": {text: text}}
    assert (step.message, step.fields["event"], step.fields["step"]) == (text, text, text)


@pytest.mark.parametrize("format", ["ipex", "%n|%v"])
@given(text=any_text)
def test_patterns_escape_too(logged, format, text):
    with pylog.configure(format=format, component="OPS"):
        logged.take_text()
        pylog.get_logger("OPS", text).info("<{}>", text)
        line, end = logged.take_text().split("\n")
    assert (is_inert(line), end) == (True, "")
    assert records.unescape_column(line).endswith(f"<{text}>")


def test_each_byte_is_escaped_wherever_it_stands_in_short_text(logged):
    """The check for plain text has its own code for each range of lengths."""
    texts = [
        (b"a" * place + bytes([byte]) + b"a" * (size - place - 1)).decode(errors="surrogateescape")
        for size in range(1, 19)
        for place in range(size)
        for byte in range(256)
    ]
    for text in texts:
        pylog.get_logger().info("{}", text, **{text: text})
    assert [(r.message, r.fields) for r in logged.take()] == [(it, {it: it}) for it in texts]


def test_a_character_at_any_place_of_any_length_is_escaped(logged):
    texts = [
        "a" * at + c + "a" * after for c in '\n"\x7f' for at in range(40) for after in range(20)
    ]
    for text in texts:
        pylog.get_logger().info(text, text=text)
    written = logged.take_text()
    assert "\x7f" not in written
    assert [(r.message, r.fields["text"]) for r in records.parse(written)] == list(
        zip(texts, texts, strict=True)
    )


@pytest.mark.parametrize(
    "text", ["{'x': 1}", "{", "}", "{}", "{0}", "%s", "<red>", "{{}}", "\ud800"]
)
def test_text_is_never_formatted_twice(logged, text):
    log = pylog.get_logger()
    log.info(text)
    log.info(text, x=1)
    log.info("{}", text)
    log.info("{:s}", text)
    expected = records.as_text(text.encode("utf-8", "surrogatepass"))
    assert records.messages(logged.take()) == [expected] * 4


def test_the_text_and_json_lines(job):
    code = "pylog.get_logger('OPS', 'aten').info('aten::add', dur_us=1.204); log.info('bare')"
    before = datetime.now(UTC)
    job.run(code, component="OPS;APP", env={"RANK": 0, "TZ": "XYZ+3:30"})
    add, bare = job.log.read_text().splitlines()
    time_column = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}-03:30"
    assert re.fullmatch(
        time_column + r'\tINFO\tOPS/aten\tr0:(\d+):\1\taten::add\t\{"dur_us":1.204\}', add
    )
    assert re.fullmatch(time_column + r"\tINFO\tAPP\tr0:\d+:\d+\tbare", bare)
    assert before < job.records()[0].time < datetime.now(UTC)

    keys = ["time", "level", "component", "sub", "rank", "pid", "tid", "message", "fields"]
    for env in ({"RANK": 0}, {}):
        stderr = job.run(code, component="OPS;APP", output="", format="json", env=env).stderr
        for line in stderr.splitlines():
            assert list(json.loads(line)) == [key for key in keys if env or key != "rank"]


def test_the_ipex_line_and_a_pattern(job):
    code = "pylog.get_logger('OPS', 'x').warning('hello', n=1); print(os.getpid())"
    options = {"level": "WARN", "output": "", "env": {"TZ": "CST-8"}}
    result = job.run(code, format="ipex", **options)
    pid = result.stdout.strip()
    date = r"\w{3} \w{3} \d\d? \d\d:\d\d:\d\d \d{4}"
    assert re.fullmatch(
        rf'\[{date} \+08:00\] \[warning\] \[thread {pid}\] hello\t\{{"n":1\}}\n', result.stderr
    )

    result = job.run(code, format="%Y-%m-%dT%H:%M:%S%z %E %-8n|%L %P %v", **options)
    stamp, epoch, rest = result.stderr.split(" ", 2)
    assert (
        datetime.fromisoformat(stamp).timestamp()
        == int(epoch)
        == pytest.approx(time.time(), abs=60)
    )
    assert rest == f'OPS/x   |W {result.stdout.strip()} hello\t{{"n":1}}\n'


def on_a_terminal(job, code, **options):
    start = functools.partial(job.start, code, output="", component="OPS;MEMORY", **options)
    return terminal.output_of(start)


def test_a_terminal_gets_colour_columns_and_indented_lines(job):
    code = r"""
        pylog.get_logger("OPS", "conv").info("one\ntwo\x1b[2J")
        pylog.get_logger("MEMORY").critical("three", stack="a\nb")
    """
    coloured = on_a_terminal(job, code, env={"TERM": "xterm"})
    assert "\x1b[32mINFO\x1b[0m" in coloured
    assert "\x1b[2J" not in coloured
    plain = on_a_terminal(job, code, env={"TERM": "xterm", "NO_COLOR": 1})
    one, two, three, stack = plain.splitlines()
    assert "\x1b" not in plain
    assert one.index("one") == three.index("three")
    assert (two, stack) == (r"    two\x1b[2J", '    b"}')
    assert on_a_terminal(job, code, format="json").startswith('{"time"')


def test_a_console_that_is_redirected_later_gets_plain_lines(job):
    code = """
        pylog.get_logger("OPS").info("terminal")
        os.dup2(os.open("ipex.log", os.O_WRONLY | os.O_CREAT), 2)
        time.sleep(0.05)
        pylog.get_logger("OPS").info("file")
    """
    on_a_terminal(job, code)
    assert job.messages() == ["file"]


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_record_is_whole_up_to_16_mib_and_cut_past_that(job, format):
    limit = 16 << 20
    code = f"""
        log.info("x" * {limit - 300})
        log.info("é\\n" * {limit}, small=1)
        log.info("fields", big="y" * {limit + 1}, small=1)
    """
    job.run(code, format=format, rotate_size=100)
    job.settle()
    assert max(map(len, job.log.read_bytes().splitlines(keepends=True))) <= limit
    whole, cut, fields = job.records()
    assert (len(whole.message), whole.fields) == (limit - 300, {})
    assert cut.fields["truncated"] > 4 * limit
    assert (set(cut.message), len(cut.message) > limit // 4, cut.fields["small"]) == (
        {"é", "\n"},
        True,
        1,
    )
    assert (fields.message, fields.fields["small"]) == ("fields", 1)
    assert fields.fields["truncated"] > limit
    assert processes.journals(job.folder) == []

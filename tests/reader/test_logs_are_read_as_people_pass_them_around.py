import gzip
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pylog as library
from support import processes, records
from support.reading import PYLOG, cat, line, on_terminal, pylog

PRODUCER = r"""
log.info("plain")
odd = pylog.get_logger("OPS", "a/b\tc")
odd.warning("two\nlines \\n \x1b[31m \"é\" \udcff \u202e", n=[1, "\udcfe"])
log.error("", error="it's {}")
log.info("last", n=2)
"""


def everything(path, **filters):
    return [records.Record(*record) for record in library.read(path, **filters)]


def each_line(change):
    return lambda data: b"".join(map(change, data.splitlines(keepends=True)))


# A change, and how many lines it adds that are no records, to a log of five.
CHANGES = {
    "crlf": (lambda data: data.replace(b"\n", b"\r\n"), 0),
    "bom": (lambda data: b"\xef\xbb\xbf" + data, 0),
    "no last line end": (lambda data: data[:-1], 0),
    "prefix": (each_line(lambda text: b"[rank0]: " + text), 0),
    "coloured prefix": (each_line(lambda text: b"\x1b[36m(Worker pid=7)\x1b[0m " + text), 0),
    "blank lines": (each_line(lambda text: b"\n" + text), 5),
    "other output": (each_line(lambda text: b'a\t"b\n{"loss": 1}\n\xff\x00\n' + text), 15),
    "many columns": (each_line(lambda text: text + b"1\t2\t3\t4\t5\t6\t7\t8\n"), 5),
    "progress bar": (each_line(lambda text: "\r 10%|█\r 20%|██".encode() + text), 10),
    "torn message": (lambda data: data + line(0, "cut here and more").encode()[:-10], 1),
    "torn fields": (lambda data: line(0, "x", a={"b": 1}).encode()[:-2] + b"\n" + data, 1),
    "endless line": (lambda data: b"x" * (40 << 20) + b"\n" + data, 1),
}


@pytest.mark.parametrize("format", ["text", "json"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_copy_gives_the_same_records(job, format, change):
    job.run(PRODUCER, format=format)
    changed, skipped = CHANGES[change]
    copy = job.folder / "copy.txt"
    copy.write_bytes(changed(job.log.read_bytes()))
    found = library.read(copy)
    assert [records.Record(*record) for record in found] == job.records(startup=True)
    assert found.skipped == skipped


@pytest.mark.parametrize("format", ["text", "json"])
def test_cat_writes_either_format_from_either(job, format):
    job.run(PRODUCER, format=format)
    printed = {
        "text": pylog(job.folder, "cat").stdout,
        "json": pylog(job.folder, "cat", "--json").stdout,
    }
    for text in printed.values():
        assert records.parse(text, startup=True) == job.records(startup=True)
        assert text.replace("\t", "").replace("\n", "").isprintable()
    assert printed[format] == job.log.read_text()


@settings(max_examples=40)
@given(texts=st.lists(st.binary() | st.text().map(str.encode), min_size=1, max_size=20))
@pytest.mark.parametrize("format", ["text", "json"])
def test_any_text_comes_back(tmp_path_factory, format, texts):
    path = tmp_path_factory.mktemp("texts") / "ipex.log"
    texts = [records.as_text(text + b'\\x80\\u0041"\\') for text in texts]
    with library.configure(level="INFO", component="APP", output=path, format=format, sync=True):
        for text in texts:
            library.get_logger("APP", text).info(text, value=text)
    found = [(each.sub, each.message, each.fields["value"]) for each in library.read(path)]
    assert found == [(text,) * 3 for text in texts]


def test_the_longest_record_is_whole(job):
    job.run('log.info("a"); log.info("x" * (20 << 20)); log.info("b")', rotate_size=100)
    assert everything(job.log) == job.records(startup=True)
    assert records.parse(pylog(job.folder, "tail", "-n2").stdout) == job.records()[1:]


def test_skipped_lines_are_counted_on_stderr(tmp_path):
    (tmp_path / "job.out").write_text("hello\n" + line(0, "one") + "bye\n")
    assert pylog(tmp_path, "cat").stderr == "pylog: skipped 2 lines that are not records\n"


def test_a_folder_with_an_awkward_name(tmp_path):
    folder = tmp_path / 'it\'s "a" [run] *{x} \udcff'
    folder.mkdir()
    (folder / "ipex.1.log").write_text(line(0, "old"))
    (folder / "ipex.log").write_text(line(1, "new"))
    assert cat(tmp_path, folder) == cat(tmp_path, folder / "ipex.log") == ["old", "new"]


def test_gzip_and_stdin(tmp_path):
    (tmp_path / "ipex.00001.log.gz").write_bytes(
        gzip.compress((line(0, "a") + line(1, "b")).encode())
    )
    (tmp_path / "ipex.log.gz").write_bytes(gzip.compress(line(2, "c").encode()))
    assert cat(tmp_path, "ipex.log") == cat(tmp_path, "ipex.log.gz") == ["a", "b", "c"]
    assert pylog(tmp_path, "tail", "-n2").stdout == line(1, "b") + line(2, "c")
    piped = subprocess.run([*PYLOG, "cat", "-"], input=line(3, "d"), capture_output=True, text=True)
    assert piped.stdout == line(3, "d")


def test_a_cut_gzip_file_is_named(tmp_path):
    (tmp_path / "ipex.log.gz").write_bytes(gzip.compress(line(0, "a").encode())[:-9])
    assert "ipex.log.gz is not a whole gzip file" in pylog(tmp_path, "cat", status=1).stderr


@pytest.mark.parametrize("command", ["cat", "tail", "stats"])
@pytest.mark.parametrize(("format", "said"), [("ipex", "ipex format"), ("%l %v", "custom format")])
def test_another_format_is_named(job, command, format, said):
    job.run('log.info("one")', format=format)
    result = pylog(job.folder, command, "ipex.log", status=1)
    assert said in result.stderr
    assert "IPEX_LOG_FORMAT" in result.stderr


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("missing.log", "there is no log at"),
        (".", "there is no log at"),
        ("model.bin", "is no log"),
    ],
)
def test_what_is_no_log_is_named(tmp_path, name, said):
    (tmp_path / "model.bin").write_bytes(bytes(range(256)) * 100)
    assert said in pylog(tmp_path, "stats", name, status=1).stderr


@pytest.mark.parametrize("words", [["cat"], ["tail", "-n", "99999"], ["sql", "FROM logs"]])
def test_a_closed_pipe_is_quiet(tmp_path, words):
    (tmp_path / "ipex.log").write_text(line(0, "one") * 100_000)
    with processes.start([*PYLOG, *words], tmp_path) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""


def test_a_terminal_gets_colour_and_lines_but_no_codes_from_the_log(job):
    job.run(PRODUCER)
    shown = on_terminal(job.folder, "cat")
    assert "\x1b[1;33mWARN" in shown
    assert 'two\n    lines \\n \\x1b[31m "é" \\xff \\u202e' in shown
    assert "\x1b" not in on_terminal(job.folder, "cat", env={"NO_COLOR": "1"})


def test_a_long_read_shows_progress_on_a_terminal_only(tmp_path):
    (tmp_path / "ipex.log").write_text(line(0, "x" * 1000) * 40_000)
    assert "41.9/41.9 MB" in on_terminal(tmp_path, "stats")
    assert pylog(tmp_path, "stats").stderr == ""


def test_pandas_gets_a_column_for_each_field(job):
    job.run(PRODUCER + 'log.info("own", message="field", dur_us=1.5)')
    frame = library.read(job.log, component="APP;OPS").to_pandas()
    assert list(frame.message) == [*job.messages()]
    assert list(frame.time) == [record.time for record in job.records()]
    assert (frame.dur_us.sum(), frame.message_.iloc[-1], frame.pid.dtype) == (1.5, "field", "int64")
    assert library.read(job.log, level="CRITICAL").to_pandas().empty


@pytest.mark.parametrize("words", [["cat"], ["stats"], ["tail"], ["ps"], ["sql", "FROM logs"]])
def test_the_command_itself_logs_nothing(tmp_path, words):
    (tmp_path / "old.log").write_text(line(0, "one"))
    pylog(tmp_path, *words, "old.log", level="TRACE", output=tmp_path / "new" / "ipex.log")
    assert [path.name for path in tmp_path.iterdir()] == ["old.log"]

import contextlib
import itertools
import time

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pylog as library
from pylog.reader.database import literal
from pylog.reader.words import words_of
from support import records
from support.reading import cat, line, operator, pylog, stats

COUNTING = "for number in range(3000): log.info('{}', number)"


def messages(*paths, **filters):
    return [record.message for record in library.read(*paths, **filters)]


def test_split_pieces_are_read_in_order_with_start_up_records_once(job):
    job.run(COUNTING, split_size="8KB")
    expected = ["settings", *map(str, range(3000))]
    assert messages(job.log) == messages(job.folder) == expected
    assert messages(*job.folder.glob("*.log")) == expected
    assert not stats(job.folder)["beginning_is_gone"]
    for count in 0, 1, 700, 5000:
        printed = records.parse(pylog(job.folder, "tail", "-n", count).stdout, startup=True)
        assert records.messages(printed) == expected[max(3001 - count, 0) :]


@pytest.mark.parametrize("component", ["ALL", "APP"])
def test_stats_says_when_rotation_has_deleted_the_beginning(job, component):
    job.run(COUNTING, rotate_size="8KB", component=component)
    assert messages(job.log) == ["settings"] * (component == "ALL") + job.messages()
    assert "beginning is gone" in pylog(job.folder, "stats").stdout


def test_a_log_that_is_turning_over_is_read_without_gaps(job):
    job.start("import itertools\nfor n in itertools.count(): log.info('{}', n)", rotate_size="64KB")
    job.wait_for("APP")
    for _ in range(10):
        numbers = list(map(int, messages(job.log, component="APP")))
        assert numbers == list(range(numbers[0], numbers[0] + len(numbers)))


@pytest.mark.parametrize("pattern", ["ipex.{rank}.log", "ipex-rank{rank}.log", "ipex.{pid}.log"])
def test_files_of_ranks_are_found_and_merged_by_time(job, pattern):
    for turn in range(2):
        for rank in range(3):
            code = f"for _ in range(40): log.info('{turn} {rank}')"
            job.run(code, output=job.folder / pattern, rotate_size="2KB", env={"RANK": rank})
    expected = [f"{turn} {rank}" for turn in range(2) for rank in range(3) for _ in range(40)]
    for name in job.folder, job.log, job.folder / pattern:
        assert messages(name, component="APP") == expected
    assert (
        records.messages(records.parse(pylog(job.folder, "tail", "-n45").stdout)) == expected[-44:]
    )


@pytest.mark.parametrize("output", ["/dev/stdout", "\r"])
def test_without_a_name_or_an_output_file_the_folder_is_read(tmp_path, output):
    (tmp_path / "ipex.log").write_text(line(0, "one"))
    assert pylog(tmp_path, "cat", output=output, timeout=30).stdout == line(0, "one")


def test_merging_goes_by_the_instant_not_by_the_local_clock(tmp_path):
    (tmp_path / "east.log").write_text(
        line(0, "first").replace("07:00:00.000000+00", "09:00:00.000000+02")
    )
    (tmp_path / "west.log").write_text(line(1, "second"))
    assert cat(tmp_path, "west.log", "east.log") == ["first", "second"]


@pytest.fixture
def mixed(tmp_path):
    (tmp_path / "ipex.log").write_text(
        operator(0, "add", 50, author="r0:1:1", inputs=["f32[4]"])
        + line(1_000_000, "conv", "OPS/dnnl", "DEBUG", "r1:2:2", dur_us=2500.0, depth=0)
        + line(2_000_000, "alloc", "MEMORY", author="r2:3:3")
        + line(3_000_000, "retry", "MEMORY", "WARN", "r2:3:3")
        + line(4_000_000, "it's read", event="it's", step="read", step_us=3000.0)
    )
    return tmp_path


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--level", "warning"], ["retry"]),
        (["--level", "2", "--component", "ops;memory=WARN"], ["add", "retry"]),
        (["--component", "OPS/dn*"], ["conv"]),
        (["--component", "ALL;OPS=DISABLED;MEMORY=ERR"], ["it's read"]),
        (["--rank", "1-2"], ["conv", "alloc", "retry"]),
        (["--rank", "0"], ["add", "it's read"]),
        (["--event", "it's"], ["it's read"]),
        (["--since", "2027-01-02 07:00:01", "--until", "7:00:02"], ["conv", "alloc"]),
        (["--since", "2027-01-02T09:00:04+02:00"], ["it's read"]),
        (["--grep", r"f32\[4|'s r"], ["add", "it's read"]),
        (["--grep", "(') OR true OR (')"], []),
        (["--slower-than", "2.4ms"], ["conv", "it's read"]),
    ],
)
def test_filters(mixed, words, expected):
    assert cat(mixed, *words) == expected


def test_a_time_may_be_an_age(job):
    job.run("log.info('old')")
    time.sleep(0.01)
    assert messages(job.log, since="10m", component="APP") == ["old"]
    assert messages(job.log, since="5ms") == []


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("level", "LOUD", "a level is"),
        ("component", "OPZ", "'OPZ' is not one of"),
        ("rank", "first", "ranks are"),
        ("since", "01/02/2027", "is not a time"),
        ("slower_than", "5", "is not a duration"),
        ("grep", "(", "is not a regular expression"),
    ],
)
def test_a_bad_filter_is_explained(mixed, name, value, said):
    with pytest.raises(ValueError, match=said):
        library.read(mixed, **{name: value})


def test_sql_sees_the_same_records(mixed):
    query = """SELECT sub, rank, pid, message, fields->>'$.inputs[0]' AS input, dur_us
               FROM logs WHERE level <> 'WARN' AND time < '2027-01-02 07:00:02'"""
    assert pylog(mixed, "sql", query).stdout.splitlines() == [
        "sub\trank\tpid\tmessage\tinput\tdur_us",
        "aten\t0\t1\tadd\tf32[4]\t50.0",
        "dnnl\t1\t2\tconv\t\t2500.0",
    ]
    counted = pylog(mixed, "sql", "--json", "--rank", "2", "SELECT count(*) AS n FROM logs;")
    assert counted.stdout == '{"n":2}\n'
    assert "nothing" in pylog(mixed, "sql", "SELECT nothing FROM logs", status=1).stderr


@pytest.mark.parametrize("filters", [{"level": "WARN"}, {"grep": "rare"}, {"slower_than": "1ms"}])
def test_a_filter_selects_and_counts_alike_in_every_block(tmp_path, filters):
    common = line(0, "x" * 1000, dur_us=1) * 1000 + "other output\n"
    rare = [f"rare {number}" for number in range(80)]
    lines = [common + line(0, text, level="WARN", dur_us=2000) for text in rare]
    (tmp_path / "ipex.log").write_text("".join(lines))
    found = library.read(tmp_path, **filters)
    assert [record.message for record in found] == rare
    assert found.skipped == len(rare)


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_plain_word_selects_as_the_same_pattern_does(job, monkeypatch, format):
    """Past the first block, lines without such a word are not parsed."""
    code = "for n in range(3000): log.info('step {}\\n', n, tag=f'x {n % 70}'); log.info('')"
    job.run(code, format=format)
    lines = job.log.read_bytes().splitlines(keepends=True)
    lines[4000:4000] = [b"another program: step 7\n", b"[rank0]: " + lines[15]]
    lines[5001] = lines[5001].replace(b"step ", "\u017ftEp 7".encode())
    job.log.write_bytes(b"".join(lines))
    monkeypatch.setattr("pylog.reader.reading.BLOCK_SIZE", 64 << 10)
    for word, count in (
        ("step 7", 112),
        ("x 69", 42),
        ("INFO", 1),
        ("nowhere|x 6[9]", 42),
        ("(?i)STEP 7|info", 114),
    ):
        plain, pattern = (library.read(job.log, grep=grep) for grep in (word, f"(?:{word})"))
        found = list(plain)
        assert (found, plain.skipped) == (list(pattern), pattern.skipped)
        assert (len(found), plain.skipped) == (count, 1)


PIECES = ["a", "b", "ab", "1", *"|.^$*+?()[]{},", "{0}", "{0,1}", "(a|b)", "[ab]", "[^a]", "(?i)"]
PIECES += [r"\b", r"\d", r"\x61", r"\141", r"\pL", r"\|", r"\Q", r"\E", "[[:alpha:]]", "[]a]"]
TEXTS = ["".join(text) for size in range(5) for text in itertools.product("ab1A|", repeat=size)]


@given(pattern=st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_no_match_lacks_the_words_that_lines_are_searched_for(pattern):
    words, any_case = words_of(pattern)
    if words:
        query = f"""SELECT text FROM unnest(string_split('{" ".join(TEXTS)}', ' ')) AS texts(text)
                    WHERE regexp_matches(text, {literal(pattern)})"""
        with contextlib.suppress(duckdb.InvalidInputException):  # it is no pattern
            matches = duckdb.sql(query).fetchall()
            texts = (text.lower() if any_case else text for (text,) in matches)
            assert all(any(word in text for word in words) for text in texts)

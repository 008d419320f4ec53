import json

import pyarrow.parquet
import pytest

import pylog as library
from support import records
from support.reading import cat, line, operator, pylog, stats

RANK = r"""
import random
random.seed(os.environ.get("RANK"))
ops, memory = pylog.get_logger("OPS", "a/b\tc"), pylog.get_logger("MEMORY")
for n in range(400):
    memory.info("alloc", bytes=8, ptr=hex(n), device="cpu", live=8 * n)
    ops.info(f"op {n % 7}", inputs=[f"f32[{n % 3}]"], dur_us=random.random(), depth=0)
with log.event("load") as event:
    event.step("read")
log.error("two\nlines \\ \udcff '", big=2**70)
"""


def export(folder, *words, status=0):
    return pylog(folder, "export", "--parquet", *words, status=status).stderr


@pytest.fixture
def ranks(job):
    """Two ranks in one log, a third in its own, and a process with no rank and no beginning."""
    logs = job.folder / "logs"
    shared = [job.start(RANK, output=logs / "ipex.log", env={"RANK": rank}) for rank in (0, 1)]
    job.run(RANK, output=logs / "own.log", format="json", env={"RANK": 2, "TZ": "XYZ+03:30"})
    job.run(RANK, output=logs / "cut.log", rotate_size="8KB", rotate_count=2)
    assert [process.wait() for process in shared] == [0, 0]
    with (logs / "ipex.log").open("a") as file:
        file.write("other output\n")
    return job.folder


def test_every_command_gives_the_same_results(ranks):
    folder = 'it\'s "a" [run] *{x} \udcff'
    assert "skipped 1 line" in export(ranks, folder, "logs")
    for words in (
        ["stats", "--json", "--by", "shape"],
        ["sql", "FROM logs"],
        ["cat"],
        ["cat", "--json", "--rank", "1-2", "--grep", "op 3", "--slower-than", "0.5us"],
        ["tail", "-n", "900"],
    ):
        original, exported = pylog(ranks, *words, "logs"), pylog(ranks, *words, folder)
        assert (exported.stdout, exported.stderr) == (original.stdout, original.stderr)
        assert original.stdout.count("\n") > 10
    assert (
        pylog(ranks, "diff", "logs", folder).stdout == pylog(ranks, "diff", "logs", "logs").stdout
    )


def test_arrow_reads_it_partitioned_by_rank(ranks):
    export(ranks, "out", "logs", "--level", "ERR")
    partitions = sorted(path.name for path in (ranks / "out").glob("rank=*"))
    assert partitions == ["rank=0", "rank=1", "rank=2", "rank=__HIVE_DEFAULT_PARTITION__"]
    rows = pyarrow.parquet.read_table(ranks / "out").to_pylist()
    assert {(row["rank"], row["pid"], row["time"], row["level"]) for row in rows} == {
        (each.rank, each.pid, each.time, "ERR")
        for each in library.read(ranks / "logs", level="ERR")
    }
    assert {json.loads(row["fields"])["big"] for row in rows} == {2**70}


def test_order_holds_across_blocks_and_ranks(tmp_path):
    lines = [operator(-n, str(n), 1, author=f"r{n % 3}:7:7", x="x" * 99) for n in range(260_000)]
    (tmp_path / "ipex.log").write_text("".join(lines))
    export(tmp_path, "out", "ipex.log")
    assert len(list(tmp_path.glob("out/rank=0/*"))) > 1
    assert pylog(tmp_path, "cat", "out").stdout == "".join(lines)


def test_an_export_with_no_records_is_an_empty_log(job):
    job.run("log.info('one')")
    export(job.folder, "out", "--level", "ERR")
    assert stats(job.folder, "out")["records"] == 0


def test_nothing_is_written_over_and_a_failure_leaves_nothing(job):
    job.run("log.info('one')")
    assert "is not empty" in export(job.folder, ".", status=1)
    job.run("log.info('two')", format="ipex", output="other.txt")
    assert "ipex format" in export(job.folder, "out", "other.txt", status=1)
    export(job.folder, "out", "ipex.log")
    assert cat(job.folder, "out") == records.messages(job.records()) == ["one"]


def test_a_damaged_export_is_named(tmp_path):
    (tmp_path / "ipex.log").write_text(line(0, "one"))
    export(tmp_path, "out")
    (file,) = tmp_path.glob("out/*/*")
    assert "the whole folder" in pylog(tmp_path, "cat", file, status=1).stderr
    assert "cannot be followed" in pylog(tmp_path, "tail", "-f", "out", status=1).stderr
    file.write_bytes(bytes(file.stat().st_size))
    with pytest.raises(ValueError, match=file.name):
        list(library.read(tmp_path / "out"))
    file.unlink()
    with pytest.raises(ValueError, match="is missing"):
        library.read(tmp_path / "out")
    (tmp_path / "out" / "_pylog.json").write_text("{")
    with pytest.raises(ValueError, match="cannot be read"):
        library.read(tmp_path / "out")


@pytest.mark.parametrize(
    ("module", "words", "package"),
    [
        ("ray", ["--parquet", "out", "--ray", "127.0.0.1:1"], "'ray"),
        ("opentelemetry", ["--otlp", "127.0.0.1:1"], "'opentelemetry-sdk"),
    ],
)
def test_a_missing_extra_is_named(job, module, words, package):
    code = f"""
        sys.modules[{module!r}] = None
        sys.argv[1:] = ["export", *{words}]
        import pylog.__main__
    """
    assert f"pip install {package}" in job.run(code, status=1).stderr


@pytest.mark.parametrize("words", [[], ["--ray", "auto"], ["--parquet", "out", "-f"]])
def test_options_that_do_not_go_together_are_refused(tmp_path, words):
    assert "give --parquet" in pylog(tmp_path, "export", *words, status=2).stderr

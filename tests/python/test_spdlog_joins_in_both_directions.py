import pytest

from support import cpp, processes

OPTIONS = {
    "1.17": [cpp.SPDLOG_HEADERS],
    # The compiled library, with the flags of its pkg-config file.
    "1.10": ["-DSPDLOG_SHARED_LIB", "-DSPDLOG_COMPILED_LIB", "-lspdlog", "-lfmt"],
}


@pytest.fixture(params=["1.17", pytest.param("1.10", marks=pytest.mark.system)])
def adapter(request, job, program):
    built = program("spdlog_adapter", "-O0", *OPTIONS[request.param])
    assert job.run([built, "version"], level="").stdout == request.param
    return built


def test_an_existing_logger_writes_into_our_file(job, adapter):
    process = job.start([adapter, "inward"])
    assert process.stdout.readline() == "ready\n"
    assert [(r.level, r.component, r.sub, r.message) for r in job.records()] == [
        ("INFO", "OPS", "", "ours"),
        ("WARN", "APP", "db", "3 rows of {} %v\n"),
        ("CRITICAL", "APP", "db", "last"),
    ]
    processes.finish(process)


def test_any_spdlog_sink_gets_our_records(job, adapter):
    lines = job.run([adapter, "outward"]).stdout.splitlines()
    _, first, second, _ = job.records()
    assert lines == [
        f'{first.time:%s.%f}|warning|OPS/conv|{first.tid}|launch {{}} %v\t{{"n":3}}',
        f"{second.time:%s.%f}|error|MEMORY|{second.tid}|plain",
    ]


def test_with_both_directions_on_each_side_has_each_record_once(job, adapter):
    lines = job.run([adapter, "both"], timeout=30).stdout.splitlines()
    expected = sorted(f"{word} {n}" for word in ("ours", "direct", "queued") for n in range(1000))
    assert sorted(lines) == sorted(job.messages()) == expected

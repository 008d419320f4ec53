import random

import pytest

from support import cpp

LEVELS = ["TRACE", "DEBUG", "INFO", "WARN", "ERR", "ERR", "CRITICAL", "CRITICAL"]
NUMBERS = {"TRACE": 0, "DEBUG": 1, "INFO": 2, "WARN": 3, "ERR": 4, "CRITICAL": 5}


@pytest.mark.parametrize(("name", "number"), NUMBERS.items())
@pytest.mark.parametrize("scenario", [("macros", "levels"), ("events", "every_end")])
def test_a_level_lets_itself_and_those_above_through(job, program, scenario, name, number):
    expected = [(level, level) for level in LEVELS if NUMBERS[level] >= number]
    for level in (name, number):
        job.run([program(scenario[0]), scenario[1]], level=level)
        assert [(r.level, r.message) for r in job.records()] == expected
        job.log.unlink()


@pytest.mark.parametrize("level", ["", "-1", "DISABLED"])
def test_off_makes_no_file_whatever_the_filter_says(job, program, level):
    for words in ([program("macros"), "levels"], [program("events"), "held"]):
        result = job.run(words, level=level, component="ALL=TRACE")
        assert (result.stderr, list(job.folder.iterdir())) == ("", [])


def test_names_may_be_run_time_values(job, program):
    names = ["ops", "MEMORY", "mine", "SYNGRAPH/pass"]
    job.run([program("macros"), "components", *names], component="OPS/b;APP;SYNGRAPH/pass/a")
    assert [(r.component, r.sub) for r in job.records()] == [
        ("OPS", "b"),
        ("APP", "mine/a"),
        ("APP", "mine/b"),
        ("SYNGRAPH", "pass/a"),
        ("APP", ""),
    ]


def test_a_component_that_is_spelled_out_is_selected_as_any_other(job, program):
    choose = random.Random(0).choice

    def entry():
        name = choose(["ALL", "OPS", "MEMORY", "APP"]) + choose(["", "", "/a", "/a*", "/*", "/b"])
        return name + choose(["", "=TRACE", "=WARN", "=DISABLED"])

    filters = [";".join(entry() for _ in range(1 + number % 4)) for number in range(300)]
    job.run([program("macros"), "spelled_out", *filters])
    assert 300 < len(job.messages()) < 16 * 300


@pytest.mark.parametrize("format", ["text", "json"])
def test_arguments_and_fields_keep_their_types(job, program, format):
    job.run([program("macros"), "values"], format=format)
    simple, with_specs, custom, fields = job.records()
    assert simple.message == "-1 2 0.12 0.1 true c {}"
    assert with_specs.message == "  ab 0xff {} []"
    assert (custom.message, custom.fields) == ("2x3 custom", {"n": 1})
    assert isinstance(fields.fields["real"], float)
    assert fields.fields == {
        "int": -3,
        "real": 2.0,
        "yes": True,
        "text": 'a"b',
        "inputs": ["f32[4]", "f32[2,2]"],
        "nan": "NaN",
        "nested": [[1], []],
        "none": None,
        "ptr": "0x10",
        "wait_us": 2000.0,
    }


def test_the_fast_formatting_equals_fmt(job, program):
    job.run([program("formats"), "compare", 1], split_size=100)
    records = job.records()
    assert len(records) > 20_000
    assert [r for r in records if r.message != r.fields["fmt"]] == []


def test_filtered_arguments_are_not_evaluated(job, program):
    job.run([program("macros"), "lazy"], component="OPS")
    assert job.messages() == ["1"]


def test_no_call_throws_recurses_for_ever_or_changes_errno(job, program):
    job.run([program("macros"), "throwing"])
    formatter, argument, width, *inner, outer = job.records()
    assert formatter.message == "shape {} [cannot format: no rows]"
    assert (argument.level, argument.fields["at"].split(":")[0]) == ("ERR", "macros.cpp")
    assert "cannot format" in width.message
    assert "recursively" in inner[0].message
    assert outer.message == "outer -2x0"


def test_once_and_every_nth(job, program):
    job.run([program("macros"), "sometimes"], level="DEBUG")
    assert job.messages() == ["once 0", "third 0", "third 3", "third 6"]


def test_setters_switch_logging_on_and_move_it_to_a_file(job, program):
    result = job.run([program("macros"), "setters", job.log], level="", output="")
    assert (job.messages(), result.stderr) == (["on"], "")
    assert job.log.read_text().splitlines()[-1].startswith("{")


def test_calls_below_the_compile_time_floor_are_gone(job, program):
    floored = program("events", "-DLOGCORE_MIN_LEVEL=3")
    job.run([floored, "every_end"], level="TRACE")
    job.run([floored, "reused", 1], level="TRACE")
    job.run([floored, "scopes"], level="TRACE")
    assert [m for m in job.messages() if "inner" not in m] == LEVELS[3:]


@pytest.mark.parametrize(
    ("arguments", "compiles"),
    [
        ('"{} {}", 1, 2', True),
        ('"{} {}", 1', False),
        ('"{:d}", "text"', False),
        ('"{:>3}", logcore::field("n", 1)', False),
    ],
)
def test_formats_are_checked_when_compiled(tmp_path, arguments, compiles):
    source = tmp_path / "check.cpp"
    source.write_text(
        f'#include <logcore/log.h>\nvoid f() {{ IPEX_INFO_LOG("OPS", "", {arguments}); }}\n'
    )
    result = cpp.try_compile(source, tmp_path / "check.o", "-fsyntax-only")
    assert (result.returncode == 0) == compiles, result.stderr

import asyncio
import copy
import enum
import math
import pickle
import random
import textwrap
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pylog
from support import records

log = pylog.get_logger()

values = st.one_of(
    st.integers(),
    st.floats(),
    st.floats(-1000, 1000).map(lambda x: round(x * 16) / 16),
    st.text(max_size=5),
    st.booleans(),
    st.none(),
    st.decimals(places=2, allow_nan=False),
    st.lists(st.integers(), max_size=2),
)
placeholders = st.one_of(
    st.just("{}"),
    st.integers(0, 12).map(lambda precision: f"{{:.{precision}f}}"),
    st.sampled_from(["{}", "{!r}", "{:>7}", "{:,}", "{:e}", "{{}}", "{0}", "{", "{n}", "{:.f}"]),
)


def check_against_python(logged, template, *arguments):
    log.info(template, *arguments, n=1)
    message = logged.one().message
    try:
        assert message == template.format(*arguments, n=1), (template, arguments)
    except (ValueError, TypeError, IndexError, KeyError, AttributeError, OverflowError) as error:
        assert message.startswith(f"{template} [cannot format: {type(error).__name__}")


@settings(max_examples=2000)
@given(
    st.lists(st.tuples(st.text("a é:.", max_size=3), placeholders, values), min_size=1, max_size=3)
)
def test_a_message_reads_as_str_format_gives_it(logged, pieces):
    template = "".join(text + placeholder for text, placeholder, _ in pieces)
    check_against_python(logged, template, *(value for _, _, value in pieces))


def test_every_usual_spec_reads_as_in_python(logged):
    chance = random.Random(0)
    parts = ("<>^", "+ -", "#", "0", ["1", "7", "12"], [".0", ".3", ".17", ".40"], "dxXbosefg")
    given = (0, -255, 2**63 - 1, -(2**63), "", "ab", "a\tb", "é卷", True, None, -0.0, 2.5, 1e16)
    given += (0.0001234, 0.00001, -123456.789, 999999.5, 5e-324, 1e300, math.inf, math.nan)
    for _ in range(3000):
        spec = "".join(chance.choice(part) for part in parts if chance.random() < 0.45)
        template = (
            chance.choice(["", "{{", "}} "]) + f"{{:{spec}}}" + chance.choice(["", "}}", "}"])
        )
        for value in (*chance.sample(given, 8), chance.gauss() * 10 ** chance.randint(-8, 20)):
            check_against_python(logged, template, value)


@given(st.floats(), st.integers(0, 9))
def test_floats_read_as_in_python(logged, number, precision):
    template = f"{{}} {{:.{precision}f}}"
    log.info(template, number, number)
    assert logged.one().message == template.format(number, number)


items = st.integers(-(2**63) - 1, 2**63) | st.sampled_from([-(2**63), 0, 224, True, 1.0, None])
shapes = st.lists(items, max_size=24) | st.lists(st.integers(-(2**63), 2**63 - 1), max_size=24)


@settings(max_examples=500)
@given(st.lists(st.tuples(placeholders, shapes | shapes.map(tuple)), min_size=1, max_size=4))
def test_shapes_read_as_in_python(logged, pieces):
    given = [shape for _, shape in pieces]
    check_against_python(logged, " {}" * len(given), *given)
    check_against_python(logged, "".join(placeholder for placeholder, _ in pieces), *given)


def test_a_message_need_not_be_a_string(logged):
    log.info(Path("a/{}"), 1)
    log.info([1])
    assert records.messages(logged.take()) == ["a/1", "[1]"]


def test_many_arguments_and_fields(logged):
    fields = {f"f{n}": n for n in range(40)}
    log.info("{} " * 40, *range(40), **fields)
    record = logged.one()
    assert (record.message, record.fields) == ("".join(f"{n} " for n in range(40)), fields)


def test_each_method_has_its_level_and_component(logged):
    pylog.set_log_level("TRACE")
    for method in ("trace", "debug", "info", "warning", "error", "critical"):
        getattr(pylog.get_logger("ops", "conv"), method)(method)
    written = logged.take()
    assert [r.level for r in written] == ["TRACE", "DEBUG", "INFO", "WARN", "ERR", "CRITICAL"]
    assert {(r.component, r.sub) for r in written} == {("OPS", "conv")}
    for logger in (pylog.get_logger(), pylog.get_logger("ALL"), pylog.get_logger("my.module")):
        logger.info("x")
    assert [(r.component, r.sub) for r in logged.take()] == [
        ("APP", ""),
        ("APP", ""),
        ("APP", "my.module"),
    ]


def test_enabled_takes_numbers_and_names(logged):
    assert [log.enabled(level) for level in ("debug", 2, pylog.LogLevel.ERR, "OFF")] == [
        False,
        True,
        True,
        False,
    ]
    with pytest.raises(ValueError, match="a level is"):
        log.enabled("loud")
    with pytest.raises(TypeError, match="message"):
        log.info()


def test_fields_become_strict_json(logged):
    class Colour(enum.Enum):
        RED = 1

    loop = [1]
    loop.append(loop)
    given_and_read = [
        (2**80, 2**80),
        (float("nan"), "NaN"),
        ([float("-inf"), None, True], ["-Infinity", None, True]),
        ({1: (2.0, {"a": float("inf")})}, {"1": [2.0, {"a": "Infinity"}]}),
        (np.float32(0.5), 0.5),
        (np.int64(3), 3),
        (np.True_, True),
        (Path("/a"), "/a"),
        (Colour.RED, "Colour.RED"),
        (loop, [1, "..."]),
    ]
    for value, expected in given_and_read:
        log.info("x", value=value, message="a field too")
        fields = logged.one().fields
        assert fields == {"value": expected, "message": "a field too"}
        assert type(fields["value"]) is type(expected)


class Raising:
    def __str__(self):
        raise RuntimeError("broken")


class Recursive:
    def __str__(self):
        log.info("inner {} {}", self, self)
        return "done"


def test_a_raising_or_logging_str_gives_a_record_that_says_so(logged):
    log.info("{} and {}", Raising(), 1)
    log.info(Raising())
    log.info("x", value=[Raising()])
    argument, message, field = logged.take()
    for text in (argument.message, message.message, field.fields["value"][0]):
        assert "RuntimeError: broken" in text
    log.info("outer {}", Recursive())
    *inner, outer = records.messages(logged.take())
    assert (outer, 0 < len(inner) < 100) == ("outer done", True)


def test_an_interrupt_is_not_swallowed_and_a_filtered_value_is_not_rendered(logged):
    class Interrupted:
        def __str__(self):
            raise KeyboardInterrupt

    log.debug("{}", Interrupted(), value=Interrupted())
    with pytest.raises(KeyboardInterrupt):
        log.info("{}", Interrupted())


def test_exception_adds_the_error_and_its_traceback_but_no_locals(logged):
    secret = "hunter" + "2"
    try:
        int(secret[:1])
    except ValueError:
        log.exception("failed {}", 1, n=2)
    log.exception("nothing is being handled")
    record, bare = logged.take()
    assert (record.level, record.message, record.fields["n"]) == ("ERR", "failed 1", 2)
    assert record.fields["error"].startswith("ValueError: invalid literal")
    assert "int(secret[:1])" in record.fields["traceback"]
    assert secret not in record.fields["traceback"]
    assert bare.fields == {}


def test_the_nearest_field_of_a_name_wins(logged):
    bound = log.bind(a="bound", b="bound").bind(c="rebound", b="rebound")
    with pylog.context(a="outer", d="outer", e="outer"), pylog.context(d="inner"):
        bound.info("x", c="call")
    log.info("after")
    inside, after = logged.take()
    assert inside.fields == {"a": "bound", "b": "rebound", "c": "call", "d": "inner", "e": "outer"}
    assert after.fields == {}


def test_a_logger_can_be_copied_and_pickled(logged):
    bound = pylog.get_logger("OPS", "x").bind(a=1)
    for twin in (copy.deepcopy(bound), pickle.loads(pickle.dumps(bound))):
        twin.info("x")
        record = logged.one()
        assert (record.sub, record.fields) == ("x", {"a": 1})


@pytest.mark.parametrize("sync", [False, True])
def test_a_context_belongs_to_its_thread_or_task(logged, sync):
    async def child(name):
        log.info(name)

    async def task(name):
        with pylog.context(owner=name):
            await asyncio.sleep(0)
            log.info(name)
            await asyncio.create_task(child(name))

    async def both():
        await asyncio.gather(task("a"), task("b"))

    with pylog.configure(sync=sync):
        asyncio.run(both())
        with pylog.context(owner="main"):
            thread = threading.Thread(target=log.info, args=("thread",))
            thread.start()
            thread.join()
    owners = sorted((r.message, r.fields.get("owner")) for r in logged.take())
    assert owners == [("a", "a"), ("a", "a"), ("b", "b"), ("b", "b"), ("thread", None)]


def test_a_context_that_a_generator_leaves_late_removes_only_its_own_fields(logged):
    def generator():
        with pylog.context(a=1):
            yield

    steps = generator()
    next(steps)
    with pylog.context(b=2):
        steps.close()
        log.info("x")
    assert logged.one().fields == {"b": 2}


def test_a_context_reaches_records_from_cpp_with_and_without_the_gil(job, extension):
    code = """
        with pylog.context(epoch=3):
            native.native_log(b"OPS", b"released")
            ctypes.PyDLL(native._name).native_log(b"OPS", b"held")
        native.native_log(b"OPS", b"after")
    """
    job.run(extension + textwrap.dedent(code))
    assert [r.fields for r in job.records()] == [{"epoch": 3}, {"epoch": 3}, {}]


def test_stats_count_this_process(logged):
    before = pylog.stats()
    log.info("one")
    log.debug("filtered")
    assert pylog.stats() == before | {"written": before["written"] + 1}
    assert set(before) == {"written", "waited", "dropped", "unnoted"}

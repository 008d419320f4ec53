import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pylog

COMPONENTS = ["OPS", "SYNGRAPH", "MEMORY", "RUNTIME", "APP"]
CHANNELS = "OPS OPS/dnnl OPS/dnnl_graph OPS/sycl MEMORY MEMORY/cache SYNGRAPH/a SYNGRAPH/b APP"
OFF = 6


def threshold(component, sub=""):
    logger = pylog.get_logger(component, sub)
    return next((level for level in range(OFF) if logger.enabled(level)), OFF)


@pytest.mark.parametrize(
    ("text", "selected"),
    [
        ("ALL", CHANNELS),
        ("OPS", "OPS OPS/dnnl OPS/dnnl_graph OPS/sycl"),
        ("SYNGRAPH", "SYNGRAPH/a SYNGRAPH/b"),
        ("app ; MEMORY/", "MEMORY MEMORY/cache APP"),
        ("OPS/dnnl", "OPS/dnnl"),
        ("OPS/dnnl*", "OPS/dnnl OPS/dnnl_graph"),
        ("SYNGRAPH/a;b,APP;", "SYNGRAPH/a SYNGRAPH/b APP"),
        ("ALL;OPS=DISABLED;OPS/sycl;MEMORY=WARN", "OPS/sycl SYNGRAPH/a SYNGRAPH/b APP"),
    ],
)
def test_the_documented_filters(logged, text, selected):
    with pylog.configure(component=text):
        assert pylog.get_log_component() == text
        for name in CHANNELS.split():
            pylog.get_logger(*name.split("/")).info(name)
    assert [r.message for r in logged.take()] == selected.split()


def test_an_entry_level_replaces_the_global_one_unless_that_is_disabled(logged):
    with pylog.configure(component="ALL;MEMORY=WARN;OPS/sycl=TRACE"):
        assert [threshold("OPS"), threshold("MEMORY"), threshold("OPS", "sycl")] == [2, 3, 0]
        with pylog.configure(level="DISABLED"):
            assert threshold("OPS", "sycl") == OFF


entries = st.tuples(
    st.sampled_from(["ALL", *COMPONENTS]),
    st.text("ab*[", max_size=4),
    st.none() | st.sampled_from(list(pylog.LogLevel)),
)


def modelled(rules, component, sub):
    def matches(rule):
        glob = ".*".join(map(re.escape, rule[1].split("*")))
        return rule[0] in ("ALL", component) and (not rule[1] or re.fullmatch(glob, sub))

    def specificity(rule):
        return (
            bool(rule[1]) and "*" not in rule[1],
            len(rule[1].replace("*", "")),
            rule[0] != "ALL",
        )

    winner = max(filter(matches, reversed(rules)), key=specificity, default=("", "", -1))
    level = pylog.LogLevel.INFO if winner[2] is None else winner[2]
    return OFF if level < 0 else level


@given(st.lists(entries, min_size=1, max_size=5), st.text("ab[", max_size=4), st.randoms())
def test_the_most_specific_entry_wins(logged, rules, sub, chance):
    def spelled(component, glob, level):
        space = chance.choice(["", " "])
        name = chance.choice([str.lower, str.title, str])(component)
        path = f"{name}{space}/{space}{glob}" if glob else name + chance.choice(["", "/"])
        return path if level is None else f"{path}{space}={chance.choice([level.name, int(level)])}"

    text = chance.choice([";", ",", " ; "]).join(spelled(*rule) for rule in rules)
    with pylog.configure(component=text):
        for component in COMPONENTS:
            assert threshold(component, sub) == modelled(rules, component, sub), text


@given(st.lists(st.sampled_from([*COMPONENTS, "ALL", *";,/=* x2", "WARN"])).map("".join))
def test_any_filter_text_is_taken_or_refused_whole(logged, text):
    try:
        with pylog.configure(component=text):
            assert pylog.get_log_component() == (text.strip() or "ALL")
    except ValueError as error:
        assert "component" in str(error)
    assert (pylog.get_log_component(), threshold("OPS")) == ("ALL", 2)

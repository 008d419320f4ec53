import json
import random

import pytest

from support.reading import line, on_terminal, operator, pylog, stats


def stats_of(folder, lines, *words):
    (folder / "ipex.log").write_text("".join(lines))
    return stats(folder, *words)


def figures(rows, *keys):
    return {row["name"]: tuple(row[key] for key in keys) for row in rows}


def memory(micros, message, ptr, size, live, author="7:7"):
    return line(
        micros, message, "MEMORY", author=author, bytes=size, ptr=ptr, device="cpu", live=live
    )


def test_counts_totals_and_percentiles(tmp_path):
    durations = random.Random(1).sample(range(1, 201), 200)
    lines = [operator(1000 * n, "add", micros + 0.001) for n, micros in enumerate(durations, 1)]
    lines.append(line(10**6, "stalled: add", "OPS/aten", "WARN", depth=0, stalled_s=9, dur_us=9e6))
    lines.append(line(10**6, "enter add", "OPS/aten", "TRACE", depth=0))
    (add,) = stats_of(tmp_path, lines)["operators"]
    times = {"total_us": 20100.2, "self_us": 20100.2, "p50_us": 100.001, "p99_us": 198.001}
    assert add == {"component": "OPS/aten", "name": "add", "count": 200, **times}


def test_self_time_leaves_out_what_ran_inside_on_the_same_thread(tmp_path):
    lines = [
        operator(50, "child of an unlogged one", 40, depth=1),
        operator(130, "copy", 10, depth=2),
        operator(135, "elsewhere", 20, depth=1, author="7:8"),
        operator(150, "addmm", 40, depth=1),
        operator(180, "grandchild", 5, depth=2),
        operator(200, "linear", 100),
        line(210, "forward", "OPS/range", dur_us=120),
    ]
    found = figures(stats_of(tmp_path, lines)["operators"], "total_us", "self_us")
    assert (found["addmm"], found["linear"], found["forward"]) == ((40, 30), (100, 55), (120, 20))


def test_self_time_leaves_out_the_writing_of_the_records_inside(tmp_path):
    lines = [operator(60, "mm", 50), line(4070, "node", "OPS/autograd", dur_us=4065, log_us=4003)]
    found = figures(stats_of(tmp_path, lines)["operators"], "total_us", "self_us")
    assert found == {"mm": (50, 50), "node": (4065, 12)}


def test_an_operator_that_hands_over_to_its_overload_is_one_call(tmp_path):
    lines = [operator(90, "mul", 70, depth=1), operator(100, "mul", 100)]
    found = figures(stats_of(tmp_path, lines)["operators"], "count", "total_us", "self_us")
    assert found == {"mul": (1, 100, 100)}


def test_by_shape(tmp_path):
    lines = [operator(100 * n, "add", n, inputs=[f"f32[{n % 2}]"]) for n in range(1, 5)]
    found = stats_of(tmp_path, lines, "--by", "shape")["operators"]
    assert [(row["inputs"], row["total_us"]) for row in found] == [(["f32[0]"], 6), (["f32[1]"], 4)]


def test_peak_memory_and_what_was_never_freed(tmp_path):
    lines = [
        memory(10, "alloc", "0x1", 100, 100),
        memory(110, "alloc", "0x2", 900, 1000),
        memory(111, "alloc", "0x2", 7, 7, author="r1:9:9"),
        line(120, "empty", "OPS/aten", "DEBUG", dur_us=15, depth=1),
        operator(200, "conv", 100),
        memory(210, "free", "0x2", 900, 100, author="7:8"),
        memory(310, "alloc", "0x2", 50, 150),
        operator(400, "relu", 100),
        line(500, "unfinished: cat", "OPS/aten", "ERR", "r1:9:9", depth=0, dur_us=400),
    ]
    found = stats_of(tmp_path, lines)
    assert [(p["pid"], p["bytes"], p["time"][20:26], p["operator"]) for p in found["peaks"]] == [
        (7, 1000, "000110", "conv"),
        (9, 7, "000111", "cat"),
    ]
    assert [(row["pid"], row["bytes"], row["operator"]) for row in found["never_freed"]] == [
        (7, 100, None),
        (7, 50, "relu"),
        (9, 7, "cat"),
    ]


def test_figures_hold_across_many_blocks_and_a_million_operators(tmp_path):
    count = 1_200_000
    before, after = operator(0, "add", 2.5, depth=1).split("00:00.000000")
    calls = (
        f"{before}00:{n // 10**6:02}.{n % 10**6:06}{after}" for n in range(10, 10 * count + 1, 10)
    )
    lines = [
        memory(5, "alloc", "0x1", 8, 8, "7:8"),
        memory(5, "alloc", "0x2", 4, 12, "7:8"),
        *calls,
    ]
    lines.append(operator(10 * count + 10, "train", 10 * count + 10))
    lines.append(operator(10 * count + 10, "load", 10 * count + 10, author="7:8"))
    lines.append(memory(10 * count + 20, "free", "0x1", 8, 4))
    found = stats_of(tmp_path, lines)
    operators = figures(found["operators"], "count", "self_us", "p99_us")
    assert operators["add"] == (count, 2.5 * count, 2.5)
    assert operators["train"][1] == 7.5 * count + 10
    assert [(row["bytes"], row["operator"]) for row in found["peaks"]] == [(12, "load")]
    assert [(row["bytes"], row["operator"]) for row in found["never_freed"]] == [(4, "load")]


def test_events_by_step(job):
    job.run("""
        for _ in range(3):
            with log.event("batch") as event:
                event.step("read")
    """)
    (event,) = stats(job.folder)["events"]
    steps = [record.fields for record in job.records()]
    assert (event["name"], event["count"]) == ("batch", 3)
    assert event["total_us"] == pytest.approx(sum(step.get("dur_us", 0) for step in steps))
    reading = sum(step["step_us"] for step in steps if step["step"] == "read")
    assert figures(event["steps"], "count", "total_us")["read"] == (3, pytest.approx(reading))


def test_graph_passes_breaks_and_recompiles(tmp_path):
    lines = [
        line(50, "fuse", "SYNGRAPH/fuse", dur_us=30, depth=1),
        line(100, "compile", "SYNGRAPH/compile", dur_us=90, depth=0),
        *[line(200, "graph break", "SYNGRAPH/graph_break", "WARN", reason="print", at="a.py:3")]
        * 2,
        line(300, "recompile", "SYNGRAPH/recompile", "WARN", reason="size"),
    ]
    found = stats_of(tmp_path, lines)
    assert figures(found["passes"], "total_us", "self_us") == {
        "compile": (90, 60),
        "fuse": (30, 30),
    }
    assert found["graph_breaks"] == [{"reason": "print", "at": "a.py:3", "count": 2}]
    assert found["recompiles"] == [{"reason": "size", "at": None, "count": 1}]


def test_slow_steps_and_the_rank_that_others_waited_for(tmp_path):
    lines = []
    for run, late in (0, 300), (1, 100):  # a second run is appended, and counts from 1 again
        for seq in 1, 2:
            end = 10_000 * run + 1000 * seq
            for rank, took in (0, late + 10), (1, 10), (2, 50):
                author = f"r{rank}:{run + 1}{rank}:1"
                lines.append(operator(end, "gloo:all_reduce", took, author=author, seq=seq))
        lines.append(line(end, "optimizer step", "RUNTIME/step", iter=run, dur_us=late, peak=late))
    found = stats_of(tmp_path, lines)
    assert found["waited_for"] == [{"rank": 1, "collectives": 4, "waited_us": 800}]
    assert [(step["iter"], step["dur_us"]) for step in found["steps"]["slowest"]] == [
        (0, 300),
        (1, 100),
    ]
    assert [peak["bytes"] for peak in found["peaks"]] == [300]


def test_what_went_wrong_comes_first_and_stays_text(job):
    code = r"""
        log.warning("slow disk")
        for _ in range(3):
            log.error("[red]bad[/oops] \x1b[2J")
        with log.event("load", timeout=0.1):
            time.sleep(60)
    """
    producer = job.start(code)
    job.wait_for("stalled")
    producer.kill()
    job.wait_for("unfinished")
    problems = [(row["message"], row["count"]) for row in stats(job.folder)["problems"]]
    assert problems == [
        ("unfinished: load", 1),
        ("[red]bad[/oops] \x1b[2J", 3),
        ("stalled: load", 1),
        ("slow disk", 1),
    ]
    shown = on_terminal(job.folder, "stats", env={"COLUMNS": 200})
    assert r"[red]bad[/oops] \x1b[2J" in shown
    assert shown.index("What went wrong") < shown.index("Events")


def test_fields_of_the_wrong_type_and_an_empty_log_do_no_harm(tmp_path):
    odd = dict.fromkeys(["dur_us", "depth", "live", "bytes", "seq", "step_us", "peak"], "NaN")
    lines = [line(0, "x", origin, **odd) for origin in ("OPS", "MEMORY", "RUNTIME/step")]
    lines.append(line(0, "x", "OPS", dur_us=1e300, depth=2**63 - 1, event=[1], ptr={}))
    assert stats_of(tmp_path, lines)["records"] == 4
    assert stats_of(tmp_path, [])["records"] == 0
    for command in "stats", "trace", "report":
        pylog(tmp_path, command)


def test_diff_compares_calls_not_totals(tmp_path):
    a = [operator(100, "add", 10), operator(200, "mm", 50), operator(300, "gone", 1)]
    b = [*(operator(100 * n, "add", 8) for n in (1, 2, 3)), operator(400, "mm", 75)]
    (tmp_path / "a.log").write_text("".join(a) + memory(900, "alloc", "0x1", 1024, 1024))
    (tmp_path / "b.log").write_text("".join(b) + memory(900, "alloc", "0x1", 3072, 3072, "8:8"))
    found = json.loads(pylog(tmp_path, "diff", "a.log", "b.log", "--json").stdout)
    assert figures(found["operators"], "change", "added_us") == {
        "mm": (0.5, 25),
        "add": (-0.2, -6),
        "gone": (None, -1),
    }
    assert [peak["added_bytes"] for peak in found["peaks"]] == [2048]
    shown = pylog(tmp_path, "diff", "a.log", "b.log").stdout
    places = [shown.index(text) for text in ("Slower", "+50.0%", "Faster", "-20.0%", "+2.00 KiB")]
    assert places == sorted(places)

import functools

import pyte

from support import terminal


def on_a_terminal(job, code, **settings):
    """Runs `code`, and returns the lines that a real terminal emulator shows in the end."""
    start = functools.partial(job.start, code, env={"TERM": "xterm"}, **settings)
    screen = pyte.Screen(terminal.COLUMNS, terminal.ROWS)
    pyte.Stream(screen).feed(terminal.output_of(start))
    return [line.rstrip() for line in screen.display if line.strip()]


def test_a_sink_prints_records_above_nested_bars(job, extension):
    code = """
from tqdm import tqdm
with pylog.add_sink(lambda record: tqdm.write(record.message)):
    for epoch in tqdm(range(2), mininterval=0):
        for batch in tqdm(range(2), mininterval=0, leave=False):
            log.info("python")
            native.native_log(b"OPS", b"c++")
            pylog.flush()
"""
    *shown, bar = on_a_terminal(job, extension + code)
    assert shown == ["python", "c++"] * 4
    assert bar.startswith("100%|")


def test_console_records_take_the_place_of_nested_bars(job, extension):
    code = """
from tqdm import tqdm
for epoch in tqdm(range(2), mininterval=0):
    for batch in tqdm(range(2), mininterval=0, leave=False):
        log.info("python")
        native.native_log(b"OPS", b"c++")
"""
    *shown, bar = on_a_terminal(job, extension + code, output="", component="APP;OPS")
    assert [line.split()[1::3] for line in shown] == [["INFO", "python"], ["INFO", "c++"]] * 4
    assert bar.startswith("100%|")

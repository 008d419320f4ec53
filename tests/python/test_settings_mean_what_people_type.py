import os
import socket
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pylog
from support import processes, records

SHOW = """
print(int(pylog.get_log_level()), pylog.get_log_component(), pylog.get_log_output_file_path(),
      pylog.get_log_rotate_file_size(), pylog.get_log_split_file_size(), sep="|")
"""
WRAPPINGS = ["{}", "  {} ", "{}\r", '"{}"', "' {}'\r\n", "\u201c{}\u201d", "\u2018{}\u2019\u00a0"]


def test_the_defaults(job):
    result = job.run(SHOW + "log.critical('x'); pylog.flush()", level="", output="")
    assert (result.stdout, result.stderr) == ("-1|ALL||10|-1\n", "")
    assert list(job.folder.iterdir()) == []


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_variables_as_people_paste_them(job, wrapping):
    values = {
        "level": "wArNiNg",
        "component": "ops; Memory/",
        "output": job.log,
        "rotate_size": "2 gb",
        "split_size": "512KB",
        "rotate_count": "3",
        "format": "JSON",
        "ranks": "0 - 3, 7",
        "stall_seconds": "0.5",
        "sync": "TRUE",
        "check_nan": "0",
    }
    wrapped = {name: wrapping.format(value) for name, value in values.items()}
    result = job.run(SHOW + "pylog.get_logger('MEMORY').warning('x')", **wrapped)
    assert (result.stdout, result.stderr) == (f"3|ops; Memory/|{job.log}|2048|0.5\n", "")
    assert (job.log.read_text()[0], job.messages()) == ("{", ["x"])


@pytest.mark.parametrize(
    ("name", "value", "valid"),
    [
        ("level", "loud", "CRITICAL"),
        ("level", "6", "-1 to 5"),
        ("component", "OPS;MEMROY", "SYNGRAPH"),
        ("component", "OPS=loud", "CRITICAL"),
        ("rotate_size", "1,5", "512KB"),
        ("rotate_size", "0", "512KB"),
        ("split_size", "-2", "512KB"),
        ("split_size", "1e300", "512KB"),
        ("rotate_count", "many", "9999"),
        ("format", "jsno", "json"),
        ("format", "%l %%v", "%v"),
        ("ranks", "3-1", "0-3"),
        ("stall_seconds", "-1", "seconds"),
        ("sync", "2", "1 or 0"),
    ],
)
def test_a_bad_value_warns_once_as_a_variable_and_raises_in_a_setter(job, name, value, valid):
    result = job.run(SHOW, **{"level": "", "output": "", name: value})
    (warning,) = result.stderr.splitlines()
    assert all(part in warning for part in (f"IPEX_LOG_{name.upper()}", value, valid))
    assert result.stdout == "-1|ALL||10|-1\n"

    with pytest.raises(ValueError, match=valid):
        pylog.configure(**{"level": "ERR", "component": "OPS", name: value})
    assert (pylog.get_log_level(), pylog.get_log_component()) == (-1, "ALL")
    assert "IPEX_LOG_LEVEL" not in os.environ


@pytest.mark.parametrize("value", [None, True, 2.5, "2 3", 20])
def test_a_level_of_the_wrong_kind_raises(value):
    with pytest.raises(ValueError, match="a level is"):
        pylog.set_log_level(value)


@pytest.mark.parametrize(
    ("alias", "name", "number"),
    [
        ("OFF", "DISABLED", -1),
        ("WARNING", "WARN", 3),
        ("error", "ERR", 4),
        ("Fatal", "CRITICAL", 5),
    ],
)
def test_a_level_equals_its_number_and_prints_its_name(logged, alias, name, number):
    pylog.set_log_level(alias)
    level = pylog.get_log_level()
    assert (level, str(level), f"{level}", type(level)) == (number, name, name, pylog.LogLevel)
    pylog.set_log_level(level)
    assert pylog.get_log_level() is level


UNITS = {"": 20, "B": 0, "KB": 10, "k": 10, "MiB": 20, "mb": 20, "GB": 30, "G": 30, "TB": 40}


@given(
    st.integers(1, 4000),
    st.sampled_from(list(UNITS)),
    st.sampled_from(["", " "]),
    st.sampled_from(WRAPPINGS),
)
def test_sizes_parse_to_what_they_say(quarters, unit, gap, wrapping):
    number = quarters if unit == "B" else quarters / 4
    typed = wrapping.format(f"{number}{gap}{unit}")
    expected = number * 2 ** UNITS[unit] / 2**20
    with pylog.configure(rotate_size=typed, split_size=expected):
        assert pylog.get_log_rotate_file_size() == pylog.get_log_split_file_size() == expected


@given(st.text(" .,-+e0123456789KMBinfa\0"))
def test_any_size_text_is_a_positive_size_or_an_error(text):
    try:
        with pylog.configure(rotate_size=text):
            assert 0 < pylog.get_log_rotate_file_size() <= 2**30
    except ValueError as error:
        assert "rotate_size" in str(error)
    assert pylog.get_log_rotate_file_size() == 10


def test_python_sizes_are_megabytes_and_do_not_overflow():
    with pylog.configure(rotate_size=1, split_size=1):
        pylog.set_log_rotate_file_size(4096)
        pylog.set_log_split_file_size(2048)
        assert (pylog.get_log_rotate_file_size(), pylog.get_log_split_file_size()) == (4096, 2048)
        for off in (None, -1):
            pylog.set_log_split_file_size(3)
            pylog.set_log_split_file_size(off)
            assert pylog.get_log_split_file_size() == -1


def test_a_setter_overrides_the_variable_and_with_restores_it(job):
    code = """
        pylog.set_log_level("ERR")
        log.warning("no")
        with pylog.configure(level="DEBUG", output="inner.log", format="json"):
            log.debug("inner")
        log.warning("no")
        log.error("outer")
        assert "IPEX_LOG_FORMAT" not in os.environ
    """
    job.run(code)
    assert job.messages() == ["outer"]
    assert records.messages(records.read(job.folder / "inner.log")) == ["inner"]


def test_the_ten_functions_stand_on_xpu_too(job):
    names = [name for name in pylog.__all__ if name[4:].startswith("log_")]
    assert len(names) == 10
    job.run(f"assert all(getattr(pylog.xpu, n) is getattr(pylog, n) for n in {names})")


def test_a_change_applies_at_once_on_every_thread_in_both_languages(job, extension):
    code = """
        ops, memory = pylog.get_logger("OPS"), pylog.get_logger("MEMORY")
        meeting = threading.Barrier(4)
        def work():
            for _ in range(3):
                native.native_ops_and_memory(); ops.info("op"); memory.info("alloc")
                meeting.wait(); meeting.wait()
        threads = [threading.Thread(target=work) for _ in range(3)]
        for thread in threads: thread.start()
        meeting.wait(); pylog.set_log_component("OPS"); meeting.wait()
        meeting.wait(); native.native_set_level(b"ERR"); meeting.wait()
        meeting.wait(); meeting.wait()
        assert pylog.get_log_level() == 4
    """
    job.run(extension + textwrap.dedent(code))
    components = [r.component for r in job.records()]
    assert sorted(components[:12]) == ["MEMORY"] * 6 + ["OPS"] * 6
    assert components[12:] == ["OPS"] * 6


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_setters_reach_children_in_another_folder(job, method):
    (job.folder / "script.py").write_text(
        textwrap.dedent(f"""
            import multiprocessing, os, pylog
            def child():
                pylog.get_logger("OPS").debug("child")
                pylog.get_logger("APP").debug("filtered")
            if __name__ == "__main__":
                pylog.configure(level="DEBUG", component="OPS", output="ipex.log")
                os.mkdir("elsewhere"); os.chdir("elsewhere")
                worker = multiprocessing.get_context("{method}").Process(target=child)
                worker.start(); worker.join()
        """)
    )
    job.run([sys.executable, job.folder / "script.py"], level="", output="")
    job.settle()
    assert job.messages() == ["child"]


def test_the_path_takes_a_home_placeholders_and_missing_folders(job):
    env = {"HOME": job.folder, "SLURM_PROCID": 5}
    result = job.run(
        "log.info('x'); print(os.getpid())", output="~/a b/{host}/r{rank}.{pid}.log", env=env
    )
    path = job.folder / "a b" / socket.gethostname() / f"r5.{result.stdout.strip()}.log"
    assert records.messages(records.read(path)) == ["x"]


def test_a_relative_variable_is_fixed_at_import(job):
    code = """
        import subprocess
        os.mkdir("elsewhere"); os.chdir("elsewhere")
        log.info("parent")
        subprocess.run([sys.executable, "-c", "import pylog; pylog.get_logger().info('child')"])
    """
    job.run(code, output="ipex.log")
    assert job.messages() == ["parent", "child"]


@pytest.mark.parametrize("variable", processes.RANK_VARIABLES)
def test_the_rank_comes_from_the_launcher_and_ranks_selects(job, variable):
    for rank in range(4):
        job.run("log.info('x')", env={"SLURM_PROCID": 9, variable: rank}, ranks="0,2-3")
    assert [r.rank for r in job.records()] == [0, 2, 3]


def test_a_forked_worker_takes_the_rank_that_it_sets(job):
    code = """
        log.info("parent")
        if os.fork() == 0:
            os.environ["RANK"] = "2"
            log.info("child")
            sys.exit()
        os.wait()
    """
    job.run(code, output="r{rank}.log")
    assert [(r.rank, r.message) for r in records.read(job.folder / "r2.log")] == [(2, "child")]


@pytest.mark.parametrize(
    ("verbose", "level", "expected"),
    [
        (0, "", ""),
        (1, "", "device pass"),
        (2, "", "device pass retry"),
        (3, "", "device pass op retry op"),
        (4, "", "device pass dump op retry op"),
        (7, "", "device pass dump op alloc retry op alloc retry"),
        (5, "WARN", "retry retry"),
    ],
)
def test_itex_verbose_is_a_preset(job, verbose, level, expected):
    code = """
        pylog.get_logger("RUNTIME").info("device")
        pylog.get_logger("SYNGRAPH").info("pass")
        pylog.get_logger("SYNGRAPH").debug("dump")
        for _ in range(2):
            pylog.get_logger("OPS").info("op")
            pylog.get_logger("MEMORY").info("alloc")
            pylog.get_logger("RUNTIME").warning("retry")
    """
    job.run(code, level=level, env={"ITEX_VERBOSE": verbose})
    assert job.messages() == expected.split()


def test_the_settings_record_has_no_command_line_or_other_variable(job):
    job.run(processes.python("log.info('x')", "--token=hunter2"), env={"API_KEY": "hunter2"})
    settings, _ = job.records(startup=True)
    assert (settings.fields["level"], settings.fields["output"]) == ("INFO", str(job.log))
    assert "hunter2" not in job.log.read_text()


def test_importing_loads_no_other_library(job):
    heavy = {"duckdb", "typer", "rich", "loguru", "numpy", "torch", "logging"}
    job.run(f"assert not {heavy} & set(sys.modules)")

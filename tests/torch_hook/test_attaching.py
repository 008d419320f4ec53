"""`import torch` is enough, and nothing that goes wrong with the hook reaches the program."""

import shlex
import sys

from support import cpp, processes
from support.records import messages

TRAIN_AND_COMPILE = """
model = torch.nn.Linear(2, 2)
model(torch.ones(2)).sum().backward()
torch.optim.SGD(model.parameters()).step()
torch.compile(lambda x: x.sin(), backend="eager")(torch.ones(2))
"""


def test_with_logging_off_only_the_ten_functions_appear(job, script):
    code = """
    names = [name for name in dir(torch.xpu) if "_log_" in name]
    assert len(names) == 10, names
    assert torch.xpu.get_log_level() == -1
    torch.xpu.set_log_component("OPS")
    assert [name for name in sys.modules if name.startswith("pylog.torch_hook.")] == []
    assert "ipex-log/hook" not in open("/proc/self/maps").read()
    """
    assert job.run(script(code), level="").stderr == ""
    assert [path.name for path in job.folder.iterdir()] == ["main.py"]


def test_setters_switch_the_hook_on_and_off_on_every_thread(job, script):
    code = """
    x = torch.ones(2)
    x.sin()
    torch.xpu.set_log_component("OPS")
    torch.xpu.set_log_level(2)
    x.cos()
    thread = threading.Thread(target=x.tan); thread.start(); thread.join()
    torch.xpu.set_log_level(-1)
    x.exp()
    torch.xpu.set_log_level("info")
    x.neg()
    """
    job.run(script(code), level="")
    assert job.messages() == ["aten::cos", "aten::tan", "aten::neg"]


def test_a_cpp_setter_switches_the_hook_on(job, script):
    source = job.folder / "setter.cpp"
    source.write_text(
        '#include <logcore/settings.h>\nextern "C" void on() { logcore::set_log_level(2); }\n'
    )
    cpp.build(source, job.folder / "setter.so", "-shared", "-fPIC")
    code = "import ctypes; x = torch.ones(2); ctypes.CDLL('./setter.so').on(); x.cos()"
    job.run(script(code), level="", component="OPS")
    assert job.messages() == ["aten::cos"]


def test_ranks_that_start_together_compile_once(job, script, logged):
    compiler = job.folder / "counting-c++"
    calls = job.folder / "calls"
    compiler.write_text(f'#!/bin/sh\necho >> {shlex.quote(str(calls))}\nexec c++ "$@"\n')
    compiler.chmod(0o755)
    command = script("torch.ones(2)")
    env = {"CXX": compiler, "XDG_CACHE_HOME": job.folder / "cache"}
    ranks = [job.start(command, env=env | {"RANK": rank}) for rank in range(3)]
    assert [processes.finish(rank).stderr for rank in ranks] == [""] * 3
    job.run(command, env=env | {"RANK": 3})
    assert calls.read_text() == "\n"
    assert sorted(record.rank for record in logged("OPS")) == [0, 1, 2, 3]


def test_a_cache_that_cannot_be_written_costs_only_time(job, script, logged):
    (job.folder / "file").touch()
    (job.folder / "tmp").mkdir()
    env = {"XDG_CACHE_HOME": job.folder / "file" / "cache", "TMPDIR": job.folder / "tmp"}
    assert job.run(script("torch.ones(2)"), env=env).stderr == ""
    assert messages(logged("OPS")) == ["aten::ones"]
    assert list((job.folder / "tmp").glob("ipex-log*")) == []


def test_without_a_compiler_there_is_one_warning_and_the_rest_works(job, script, logged):
    env = {"CXX": "no-such-compiler", "XDG_CACHE_HOME": job.folder / "cache"}
    result = job.run(script(TRAIN_AND_COMPILE + "torch.xpu.set_log_level(1)"), env=env)
    (warning,) = processes.warnings(result.stderr)
    assert "install g++" in warning
    assert {record.component for record in job.records()} == {"RUNTIME", "SYNGRAPH"}
    assert messages(logged("RUNTIME/step")) == ["optimizer step"]


def test_a_compiler_that_fails_is_quoted(job, script):
    env = {"CXX": "c++ -fno-such-option", "XDG_CACHE_HOME": job.folder / "cache"}
    (warning,) = processes.warnings(job.run(script(""), env=env).stderr)
    assert "-fno-such-option" in warning


def test_a_filter_without_pytorch_sources_needs_no_compiler(job, script):
    env = {"CXX": "no-such-compiler", "XDG_CACHE_HOME": job.folder / "cache"}
    assert job.run(script("torch.ones(2)"), env=env, component="APP").stderr == ""


def test_variables_alone_give_all_four_components(job, script, logged):
    env = {"OMP_NUM_THREADS": 1, "HF_TOKEN_FOR_THIS_TEST": "a-secret"}
    result = job.run(script(TRAIN_AND_COMPILE + "print(torch.__version__)"), env=env, level="DEBUG")
    assert {r.component for r in job.records()} == {"OPS", "MEMORY", "SYNGRAPH", "RUNTIME"}
    runtime = {record.message: record.fields for record in logged("RUNTIME")}
    assert runtime["versions"]["torch"] == result.stdout.strip()
    assert runtime["threads"]["intra_op"] == 1
    assert runtime["variables"]["OMP_NUM_THREADS"] == "1"
    assert runtime["cpu"]["cores"] >= 1
    assert "a-secret" not in job.log.read_text()


def test_a_file_that_hides_the_name_pylog_does_not_break_import_torch(job):
    # An editable install finds the package before any file, so this stands in for one.
    (job.folder / "main.py").write_text(
        "import sys, types; sys.modules['pylog'] = types.ModuleType('pylog')\n"
        "import torch; print(torch.ones(2).sum().item())"
    )
    result = job.run([sys.executable, "main.py"])
    assert (result.stdout, len(processes.warnings(result.stderr))) == ("2.0\n", 1)

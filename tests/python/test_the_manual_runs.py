import os
import re
import sys
from pathlib import Path

import pytest

from support import ROOT, cpp, processes


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def read_page(name):
    return (ROOT / name).read_text()


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """The variables of a user's shell, with one place for the PyTorch hook."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return {"PATH": path, "XDG_CACHE_HOME": tmp_path_factory.mktemp("cache")}


@pytest.mark.parametrize(("name", "last"), [("README.md", "launch"), ("docs/python.md", "batch 2")])
def test_a_pages_python_examples_run_in_order(job, name, last):
    result = job.run("\n".join(blocks(read_page(name), "python")))
    assert (processes.warnings(result.stderr), "Traceback" in result.stderr) == ([], False)
    assert job.messages()[-1].startswith(last)


def test_the_cpp_examples_make_one_program(job):
    lines = "".join(blocks(read_page("docs/cpp.md"), "cpp")).splitlines()
    includes = [line for line in lines if line.startswith("#include")]
    body = [line for line in lines if line not in includes]
    start = 'int main() { const char* name = "conv2d"; int n = 3, size = 8;'
    end = 'spdlog::info("theirs"); IPEX_WARN_LOG("APP", "", "ours"); return warnings; }'
    source = job.folder / "manual.cpp"
    source.write_text("\n".join([*includes, "#include <thread>", start, *body, end]))
    job.run([cpp.build(source, job.folder / "manual", "-O0", cpp.SPDLOG_HEADERS)], status=1)
    assert {"launch conv2d n=3", "8 bytes", "conv2d", "theirs", "ours"} <= set(job.messages())
    assert (job.folder / "copies.txt").read_text().endswith("[APP] [warning] ours\n")


@pytest.mark.parametrize("title", ["A crash", "A hang", "A memory leak"])
def test_a_recipe_shows_what_it_says(job, shell, title):
    recipe = read_page("docs/recipes.md").split(f"## {title}\n")[1].split("\n## ")[0]
    (program,), (commands,), (shown,) = (blocks(recipe, kind) for kind in ("python", "sh", "text"))
    (job.folder / program.split()[1]).write_text(program)
    output = job.run(["sh", "-ec", commands], level="", output="", env=shell).stdout
    assert [line for line in shown.splitlines() if line not in output] == [], output


def test_the_examples_for_those_who_move(job, shell):
    (commands,), (trace,) = (blocks(read_page("docs/moving.md"), kind) for kind in ("sh", "python"))
    output = job.run(["sh", "-ec", commands], env=shell).stdout
    assert re.search(r"^\[.*\] \[info\] \[thread \d+\] launch abs$", output, re.MULTILINE)
    job.run([sys.executable, "-c", trace], level="", env=shell)
    assert {"enter aten::_unique2", "exit aten::_unique2"} <= set(job.messages())


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    for page in pages:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in anchors, (page, anchor)

import sys
import textwrap

import pytest
from huggingface_hub.constants import HF_HOME


@pytest.fixture(scope="session")
def hook_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def share_the_compiled_hook(hook_cache, monkeypatch):
    # Downloaded models stay where they are, although they too follow XDG_CACHE_HOME.
    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(hook_cache))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")


@pytest.fixture
def script(job):
    """Gives the command for a script that starts with `import torch`, and never imports pylog."""

    def command(code, name="main.py"):
        path = job.folder / name
        path.write_text("import os, signal, sys, threading, time, torch\n" + textwrap.dedent(code))
        return [sys.executable, path]

    return command


@pytest.fixture
def logged(job):
    """Gives the log's records under `COMPONENT` or `COMPONENT/sub`."""

    def under(origin):
        component, _, sub = origin.partition("/")
        return [r for r in job.records() if r.component == component and sub in ("", r.sub)]

    return under

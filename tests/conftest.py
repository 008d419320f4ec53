import functools
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import cpp, processes, records

# Before pylog is imported, so that the caller's settings do not reach tests that log in process.
for name in set(os.environ) - set(processes.environment()):
    del os.environ[name]
# Some tests import torch here as a reference. Its hook belongs only in the programs they start.
os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Job:
    """Runs programs in a folder of their own; by default they log at INFO to `self.log`."""

    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "ipex.log"
        self._started = []

    def start(self, command, **options):
        """`command` is Python source or a list of words."""
        words = processes.python(command) if isinstance(command, str) else command
        options = {"level": "INFO", "output": self.log} | options
        self._started.append(processes.start(words, self.folder, **options))
        return self._started[-1]

    def run(self, command, status=0, timeout=120, **options):
        return processes.finish(self.start(command, **options), status, timeout)

    def records(self, startup=False):
        return records.read(self.log, startup)

    def messages(self):
        return records.messages(self.records())

    def wait_for(self, text):
        """Waits until the live file has `text`."""
        processes.wait_until(lambda: self.log.exists() and text.encode() in self.log.read_bytes())

    def settle(self):
        """Waits until the writer has reported what it had to, and gone."""
        processes.wait_until(lambda: not processes.writers(self.folder))

    def close(self):
        for process in self._started:
            with process:
                process.kill()


@pytest.fixture
def job(tmp_path):
    started = Job(tmp_path)
    yield started
    started.close()


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Builds tests/programs/NAME.cpp once, and returns its path."""
    folder = tmp_path_factory.mktemp("programs")

    @functools.cache
    def build(name, *options, link=True):
        source = Path(__file__).parent / "programs" / f"{name}.cpp"
        return cpp.build(source, folder / f"{name}{abs(hash(options))}", *options, link=link)

    return build

import pytest

import pylog
from support import records


class Capture:
    """Logs in this process, to a file; `take` returns the records since it was last called."""

    def __init__(self, path):
        self._file = path.open("rb")

    def take_text(self):
        pylog.flush()
        return self._file.read().decode()

    def take(self):
        return records.parse(self.take_text())

    def one(self):
        (record,) = self.take()
        return record

    def close(self):
        self._file.close()


@pytest.fixture
def logged(tmp_path):
    path = tmp_path / "here.log"
    with pylog.configure(level="INFO", output=path, rotate_size="1 GB"):
        capture = Capture(path)
        capture.take()
        yield capture
        capture.close()


@pytest.fixture
def extension(program):
    """Python source that loads programs/extension.cpp as `native`."""
    library = program("extension", "-shared", "-fPIC")
    return f"import ctypes; native = ctypes.CDLL({str(library)!r})\n"

"""How far a log has been sent, kept in a file from one export to the next."""

import fcntl
import hashlib
import json
import os
import weakref
from pathlib import Path

from pylog.reader import ReadError
from pylog.reader.follower import Position


class Bookmark:
    """There is one for each log and `purpose`, and one process at a time has it."""

    def __init__(self, log: str, purpose: str, folder: Path | None) -> None:
        real = Path(log).resolve()
        # Beside the log, it is as local or as shared as that is, and moves with it.
        key = hashlib.sha256(os.fsencode(f"{real if folder else ''}\n{purpose}")).hexdigest()[:12]
        self._path = (folder or real.parent) / f".{real.name}.{key}.otlp"
        self.position: Position | None = None
        self.hosts: dict[str, str] = {}  # of the processes so far
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            lock = os.open(f"{self._path}.lock", os.O_WRONLY | os.O_CREAT, 0o666)
            weakref.finalize(self, os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ReadError(f"another pylog export is sending {log} there") from None
        except OSError as error:
            raise ReadError(f"{error}; --state names another folder for the bookmarks") from None
        if self._path.exists():
            self._load()

    def save(self, position: Position) -> None:
        self.position = position
        with open(f"{self._path}.new", "w") as file:
            json.dump({"position": position._asdict(), "hosts": self.hosts}, file)
            file.flush()
            os.fsync(file.fileno())
        os.replace(file.name, self._path)

    def _load(self) -> None:
        try:
            saved = json.loads(self._path.read_bytes())
            self.position, self.hosts = Position(**saved["position"]), saved["hosts"]
        except (ValueError, KeyError, TypeError):
            raise ReadError(f"{self._path} is damaged; without it the log is sent anew") from None

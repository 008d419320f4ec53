"""Delivers records to Python callables, on one thread that lives only while there are some."""

import atexit
import os
import sys
import threading
import traceback
from collections.abc import Callable

from pylog import _core
from pylog._core import native
from pylog._record import Record


class Sink:
    """What `add_sink` returns. `remove` it, or use it in a `with`."""

    def __init__(self, receive: Callable[[Record], object]) -> None:
        self._receive = receive
        self._has_raised = False

    def __enter__(self) -> "Sink":
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def remove(self) -> None:
        """It still gets what was logged before this."""
        _delivery.remove(self)

    def _give(self, line: bytes) -> None:
        try:
            self._receive(Record.from_json(line.decode()))
        except BaseException:  # even SystemExit must not end the others' delivery
            if not self._has_raised:
                _warn(f"a sink raised; later errors of it are not shown\n{traceback.format_exc()}")
            self._has_raised = True


def _warn(message: str) -> None:
    print("ipex-log:", message.rstrip(), file=sys.stderr)


class _Delivery:
    def __init__(self) -> None:
        self._sinks: tuple[Sink, ...] = ()
        self._thread: threading.Thread | None = None
        self._delivered = 0
        self._progress = threading.Condition()  # guards all three

    def add(self, sink: Sink) -> None:
        self.wait()  # so that it gets nothing from before
        with self._progress:
            self._sinks += (sink,)
            native.set_queue_open(True)
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="pylog sinks", daemon=True)
                self._thread.start()

    def remove(self, sink: Sink) -> None:
        self.wait()
        with self._progress:
            self._sinks = tuple(other for other in self._sinks if other is not sink)
            native.set_queue_open(bool(self._sinks))

    def wait(self) -> None:
        """Until all that is queued now has been delivered. A sink cannot wait for itself."""
        if threading.current_thread() is not self._thread:
            queued = native.queued_count()
            with self._progress:
                self._progress.wait_for(lambda: self._delivered >= queued)

    def _run(self) -> None:
        while True:
            text, missed = native.take_queued()
            if missed:
                _warn(f"sinks are 64 MiB behind and missed {missed} records; the log has them")
            lines = text.splitlines()
            for line in lines:
                for sink in self._sinks:
                    sink._give(line)
            with self._progress:
                self._delivered += len(lines)
                self._progress.notify_all()
                if not self._sinks and self._delivered == native.queued_count():
                    self._thread = None
                    return


def add_sink(receive: Callable[[Record], object]) -> Sink:
    """Also give each record of this process, from C++ too, to `receive`, on a thread of ours."""
    if not callable(receive):
        raise TypeError(f"a sink is a function that takes a record, not {receive!r}")
    sink = Sink(receive)
    _delivery.add(sink)
    return sink


_delivery = _Delivery()
_core.after_flush.append(_delivery.wait)
atexit.register(_delivery.wait)
os.register_at_fork(after_in_child=_delivery.__init__)  # type: ignore[misc]

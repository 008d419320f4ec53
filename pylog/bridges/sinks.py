"""Delivers records to Python callables, on one thread that lives only while there are some."""

import atexit
import contextlib
import os
import sys
import threading
import traceback
from collections.abc import Callable

from pylog import _core
from pylog._core import native
from pylog._record import RawRecord, Record


class Sink:
    """What `add_sink` returns. `remove` it, or use it in a `with`."""

    def __init__(self, receive: Callable[[Record], object], except_source: bytes | None) -> None:
        self._receive = receive
        self._except_source = except_source
        self._has_raised = False
        delivery.add(self)

    def __enter__(self) -> "Sink":
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()

    def remove(self) -> None:
        """It still gets what was logged before this."""
        delivery.remove(self)

    def _give(self, source: bytes, raw: RawRecord) -> None:
        if source == self._except_source:
            return
        try:
            self._receive(Record.from_raw(raw))
        except BaseException:  # even SystemExit must not end the others' delivery
            if not self._has_raised:
                _warn(f"a sink raised; later errors of it are not shown\n{traceback.format_exc()}")
            self._has_raised = True


def _warn(message: str) -> None:
    with contextlib.suppress(OSError, ValueError):  # a closed stderr must not end the delivery
        print("ipex-log:", message.rstrip(), file=sys.stderr)


class _Delivery:
    def __init__(self) -> None:
        self._sinks: tuple[Sink, ...] = ()
        self._thread: threading.Thread | None = None
        self._delivered = 0
        self._progress = threading.Condition()  # guards all three
        self.thread_id: int | None = None  # the latest, as other loggers note it in their records

    def add(self, sink: Sink) -> None:
        self.wait()  # so that it gets nothing from before
        # Exit handlers run last first, and this one must come before those that close its target.
        atexit.unregister(self.wait)
        atexit.register(self.wait)
        with self._progress:
            self._sinks += (sink,)
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="pylog sinks", daemon=True)
                self._thread.start()
                self.thread_id = self._thread.ident
            native.set_queue_open(True)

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
            batch, missed = native.take_queued()
            if missed:
                _warn(f"sinks are 64 MiB behind and missed {missed} records; the log has them")
            for source, raw in batch:
                for sink in self._sinks:
                    sink._give(source, raw)
            with self._progress:
                self._delivered += len(batch)
                self._progress.notify_all()
                if not self._sinks and self._delivered == native.queued_count():
                    self._thread = None
                    return


def add_sink(receive: Callable[[Record], object]) -> Sink:
    """Also give each record of this process, from C++ too, to `receive`, on a thread of ours."""
    if not callable(receive):
        raise TypeError(f"a sink is a function that takes a record, not {receive!r}")
    return Sink(receive, except_source=None)


delivery = _Delivery()
_core.after_flush.append(delivery.wait)
os.register_at_fork(after_in_child=delivery.__init__)  # type: ignore[misc]

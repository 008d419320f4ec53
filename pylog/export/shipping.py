"""Sends logs to an endpoint a batch at a time. A bookmark moves only once its batch is taken."""

import json
import os
import shutil
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

from pylog.export.bookmark import Bookmark
from pylog.export.otlp import Endpoint, Refused, log_records
from pylog.reader import ReadError
from pylog.reader.blocks import Block
from pylog.reader.filters import Filters
from pylog.reader.follower import Follower, Notify
from pylog.reader.lines import process_of
from pylog.reader.log import Log
from pylog.reader.reading import Reading

_BATCH_SIZE = 256 << 10  # of lines; a request stays well below the 1 MB that proxies often allow
_POLL_SECONDS = 0.1
_RETRY_SECONDS = 1
_LEAST_FREE_SPACE = 1 << 30


class _Shipment(NamedTuple):
    follower: Follower
    bookmark: Bookmark


class Shipper:
    def __init__(
        self, reading: Reading, endpoint: Endpoint, state: Path | None, notify: Notify
    ) -> None:
        self.sent = 0
        self._reading = reading
        self._settings = Reading([], Filters(component="RUNTIME/settings"))  # whatever is sent
        self._endpoint = endpoint
        self._state = state
        self._notify = notify
        self._following = False
        self._sender = ThreadPoolExecutor(1)
        self._shipments = list(map(self._shipment_of, reading.live_logs()))

    def run(self, following: bool) -> None:
        """Until all is sent, or for ever."""
        self._following = following
        try:
            while True:
                self._keep_up()
                progress = [self._ship(*each) for each in self._shipments]
                if not any(progress):
                    if not following:
                        return self._reading.check_formats()
                    time.sleep(_POLL_SECONDS)
        finally:
            self._endpoint.close()  # which cuts the sender's retries short

    def _shipment_of(self, log: Log) -> _Shipment:
        if not all(os.path.isfile(piece.path) or piece.is_seekable for piece in log.pieces):
            raise ReadError(f"{log.path} is no file, so an export of it could not be resumed")
        purpose = f"{self._endpoint.url} {self._reading.filters}"
        bookmark = Bookmark(log.path, purpose, self._state)
        follower = Follower(log, self._notify, from_start=True, batch_size=_BATCH_SIZE)
        if bookmark.position:
            follower.resume(bookmark.position)
        return _Shipment(follower, bookmark)

    def _ship(self, follower: Follower, bookmark: Bookmark) -> bool:
        """Whether there was a batch."""
        blocks = follower.next_blocks(with_journals=True, to_the_end=not self._following)
        rows = list(self._reading.rows_in(follower.log, blocks))
        if self._following:
            follower.tell_complaint()
        bookmark.hosts.update(self._hosts_in(blocks))
        if rows:
            records = log_records(rows, bookmark.hosts)
            self._deliver(lambda: self._endpoint.send(records))
            self.sent += len(rows)
        if blocks and follower.log.records:
            bookmark.save(follower.position)
        return bool(blocks)

    def _hosts_in(self, blocks: list[Block]) -> dict[str, str]:
        """A process names its host once, in its settings."""
        hosts = {}
        for part in (part for block in blocks for part in block.parts if b'"host"' in part):
            lines = [line for line in part.splitlines(keepends=True) if b'"host"' in line]
            for *_, author, _, fields in self._settings.rows_of(Block(lines, begins_log=True)):
                if isinstance(host := json.loads(fields or "{}").get("host"), str):
                    hosts[process_of(author)] = host
        return hosts

    def _deliver(self, send: Callable[[], str | None]) -> None:
        name = self._endpoint.name
        reason = None
        while True:
            try:
                rejection = self._result_of(self._sender.submit(send))
                break
            except Refused as refusal:
                if not self._following:
                    raise ReadError(
                        f"cannot send to {name}: {refusal}. {self.sent:,} records were sent, "
                        "and the same command goes on from there"
                    ) from None
                if reason != (reason := str(refusal)):
                    self._notify(f"cannot send to {name}: {reason}; trying until it works")
                self._result_of(self._sender.submit(time.sleep, _RETRY_SECONDS))
        if reason:
            self._notify(f"{name} takes records again")
        if rejection:
            self._notify(rejection)

    def _result_of(self, work: Future[Any]) -> Any:
        while wait([work], _POLL_SECONDS).not_done:
            self._keep_up()
        return work.result()

    def _keep_up(self) -> None:
        """Opens new files at once, so that rotation cannot take what is still to be sent."""
        if self._following:
            self._shipments += map(self._shipment_of, self._reading.new_logs())
        for follower, _ in self._shipments:
            # But the job needs the disk more.
            if _free_space_for(follower.log.path) > _LEAST_FREE_SPACE:
                follower.hold_new_files()


def _free_space_for(path: str) -> int:
    try:
        return shutil.disk_usage(Path(path).parent).free
    except FileNotFoundError:  # the folder is being cleared for the next run
        return 0

"""Follows several logs, and those that appear, merged by time."""

import time
from collections.abc import Iterator

from pylog.reader.follower import Follower, Notify
from pylog.reader.reading import Reading, Row, merged

_POLL_SECONDS = 0.004
_SEARCH_SECONDS = 0.25  # for new logs, and for what only a journal holds


def follow(reading: Reading, count: int, notify: Notify) -> Iterator[list[Row]]:
    """The last `count` records, and then for ever the new ones, a batch at a time."""
    followers = [Follower(log, notify, from_start=False) for log in reading.live_logs()]
    yield reading.last_rows(count)
    if not followers:
        notify(f"waiting for {' and '.join(reading.names)}")
    searched = time.monotonic()
    while True:
        if searching := not followers or time.monotonic() > searched + _SEARCH_SECONDS:
            followers += (Follower(log, notify, from_start=True) for log in reading.new_logs())
            searched = time.monotonic()
        news = [(each.log, each.next_blocks(searching)) for each in followers]
        if any(blocks for _, blocks in news):
            yield list(merged(reading.rows_in(log, blocks) for log, blocks in news))
            for each in followers:
                each.tell_complaint()
        else:
            time.sleep(_POLL_SECONDS)

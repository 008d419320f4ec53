"""Which records a command is about."""

import contextlib
import os
import re
import time
from dataclasses import dataclass
from datetime import datetime
from datetime import time as time_of_day

from pylog._core import native
from pylog._levels import LevelLike
from pylog._record import to_bytes
from pylog._settings import cleaned
from pylog.reader import ReadError
from pylog.reader.database import literal
from pylog.reader.words import Words, words_of

_SECOND = 1e6
_MICROSECONDS_IN = {"ns": 1e-3, "us": 1, "µs": 1, "μs": 1, "ms": 1e3, "s": _SECOND}
_MICROSECONDS_IN |= {"m": 60 * _SECOND, "min": 60 * _SECOND, "h": 3600 * _SECOND}
_MICROSECONDS_IN |= {"d": 24 * 3600 * _SECOND}
_DURATION = re.compile(rf"(\d+\.?\d*|\.\d+) *({'|'.join(_MICROSECONDS_IN)})")


@dataclass(frozen=True, kw_only=True)
class Filters:
    """A record must pass all that are given."""

    level: LevelLike = "TRACE"
    component: str = "ALL"
    rank: int | str = "all"
    event: str | None = None
    since: str | datetime | None = None
    until: str | datetime | None = None
    grep: str | None = None
    slower_than: str | None = None

    def __post_init__(self) -> None:
        try:
            self.threshold("APP")
            self.takes_rank(0)
        except ValueError as error:
            raise ReadError(str(error)) from None

    def threshold(self, origin: str) -> int:
        component, _, sub = origin.partition("/")
        return native.filter_threshold(
            os.fsencode(self.component), self.level, component, to_bytes(sub)
        )

    def takes_rank(self, rank: int) -> bool:
        return native.selects_rank(os.fsencode(str(self.rank)), rank)

    def plain_words(self) -> Words:
        """Text that each selected line is sure to hold."""
        if (words := words_of(self.grep or "")).texts:
            return words
        if self.event is not None:
            return Words(['"event"'])
        return Words([] if self.slower_than is None else ['_us"'])  # dur_us or step_us

    def condition(self) -> str:
        """In SQL, the filters other than level, component and rank, which the core decides."""
        terms = ["true"]
        if self.since is not None:
            terms.append(_time_condition(">=", cleaned(self.since)))
        if self.until is not None:
            terms.append(_time_condition("<=", cleaned(self.until)))
        if self.grep is not None:
            pattern = literal(self.grep)
            terms.append(
                f"(regexp_matches(message, {pattern}) OR regexp_matches(fields, {pattern}))"
            )
        if self.event is not None:
            terms.append(f"try(fields->>'event') = {literal(self.event)}")
        if self.slower_than is not None:
            if (limit := _microseconds(self.slower_than)) is None:
                raise ReadError(f"{self.slower_than!r} is not a duration such as 50us, 2ms or 1.5s")
            slower = (
                f"""CASE WHEN contains(fields, '"{name}"')
                    THEN try((fields->>'{name}')::DOUBLE) > {limit} END"""
                for name in ("dur_us", "step_us")
            )
            terms.append(f"({' OR '.join(slower)})")
        return " AND ".join(terms)


def _microseconds(duration: str) -> float | None:
    match = _DURATION.fullmatch(cleaned(duration).lower())
    return round(float(match[1]) * _MICROSECONDS_IN[match[2]], 3) if match else None


def _time_condition(comparison: str, given: str) -> str:
    """A time with no offset is on the log's own clock, so that it can be copied from a record.

    It is then compared as text with a part of the stamp. SQL counts a slice from 1.
    """
    if (age := _microseconds(given.removesuffix("ago"))) is not None:
        return f"micros {comparison} {round(time.time() * _SECOND - age)}"
    if re.fullmatch(r"\d?\d:[\d:.]+", given):
        with contextlib.suppress(ValueError):
            clock = time_of_day.fromisoformat(given if given[2] == ":" else "0" + given)
            return f"time[12:26] {comparison} '{clock.isoformat('microseconds')}'"
    try:
        moment = datetime.fromisoformat(given)
    except ValueError:
        raise ReadError(
            f"{given!r} is not a time such as 2027-01-02T07:02:15, 07:02, or 10m for that long ago"
        ) from None
    if moment.tzinfo is None:
        return f"time[:26] {comparison} '{moment.isoformat(timespec='microseconds')}'"
    return f"micros {comparison} {round(moment.timestamp() * _SECOND)}"

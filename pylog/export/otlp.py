"""Rows as OpenTelemetry's log records, and the endpoint that takes them."""

import functools
import json
import logging
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import requests
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import LogRecord, SeverityNumber
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from pylog.reader import ReadError
from pylog.reader.lines import parts_of, process_of
from pylog.reader.reading import Row

_PATH = "/v1/logs"
_SEVERITIES = {name: SeverityNumber[name] for name in ("TRACE", "DEBUG", "INFO", "WARN")}
_SEVERITIES |= {"ERR": SeverityNumber.ERROR, "CRITICAL": SeverityNumber.FATAL}
_DEEPEST = 16  # protobuf's decoders refuse a whole request that nests deeply
_scope_of = functools.lru_cache(4096)(InstrumentationScope)


class Refused(Exception):
    """The endpoint has not taken a batch, for this reason."""


class Endpoint:
    """Uses the SDK's exporter alone, since its batching processor drops what cannot be sent."""

    def __init__(self, given: str) -> None:
        self.url = _url_of(given)
        self.name = urlsplit(self.url).netloc.rpartition("@")[2]  # with no password
        self._session = _Session()
        self._exporter = OTLPLogExporter(self.url, session=self._session, max_request_size=0)
        logging.getLogger(OTLPLogExporter.__module__).disabled = True  # failures are told once

    def send(self, records: list[ReadableLogRecord]) -> str | None:
        """Returns the endpoint's words if it rejects some records, which OTLP forbids to resend."""
        self._session.answer = "no request could be made"
        self._exporter.export(records)
        # The SDK's own verdict gives no reason, and counts a redirect as a delivery.
        answer: requests.Response | str = self._session.answer
        if isinstance(answer, str):
            raise Refused(answer)
        if answer.status_code // 100 != 2:
            raise Refused(f"HTTP {answer.status_code} {answer.reason}")
        try:
            rejected = ExportLogsServiceResponse.FromString(answer.content).partial_success
        except DecodeError:
            if answer.headers.get("Content-Type", "").startswith("text/html"):
                raise Refused("it answers with a web page") from None
            return None
        count = rejected.rejected_log_records
        return f"{self.name} rejected {count} records: {rejected.error_message}" if count else None

    def close(self) -> None:
        self._exporter.shutdown()


class _Session(requests.Session):
    answer: requests.Response | str  # to the latest request, or why there was none

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        try:
            self.answer = response = super().send(request, **options)
        except OSError as error:
            cause: BaseException = error
            while cause.__context__:
                cause = cause.__context__
            self.answer = str(cause)
            raise
        return response


def _url_of(given: str) -> str:
    try:
        url = urlsplit(given if "://" in given else f"http://{given}")
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return url._replace(path=url.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()
    except ValueError:
        pass
    raise ReadError(f"{given!r} is not an OTLP/HTTP endpoint such as http://localhost:4318")


def log_records(rows: list[Row], hosts: Mapping[str, str]) -> list[ReadableLogRecord]:
    """`hosts` tells where each process ran."""

    @functools.cache
    def source_of(author: str) -> tuple[Resource, int]:
        rank, pid, tid = parts_of(author)
        return _resource(rank, pid, hosts.get(process_of(author))), tid

    records = []
    for micros, _, level, origin, author, message, fields in rows:
        resource, tid = source_of(author)
        component, _, sub = origin.partition("/")
        own: dict[str, Any] = {"thread.id": tid, "ipex.component": component}
        if sub:
            own["ipex.sub"] = sub
        given = json.loads(fields).items() if fields else ()
        record = LogRecord(
            timestamp=micros * 1000,
            severity_text=level,
            severity_number=_SEVERITIES[level],
            body=message,
            attributes={name + "_" * (name in own): _value(each) for name, each in given} | own,
        )
        records.append(ReadableLogRecord(record, resource, _scope_of(origin)))
    return records


class _Resource(Resource):
    """The SDK hashes each record's resource, by writing it as JSON."""

    __hash__ = object.__hash__


@functools.lru_cache(4096)
def _resource(rank: int | None, pid: int, host: str | None) -> Resource:
    own = {"process.pid": pid, "ipex.rank": rank, "host.name": host}
    return _Resource(
        {"service.name": "ipex-log"}
        | dict(OTELResourceDetector().detect().attributes or {})
        | {name: value for name, value in own.items() if value is not None}
    )


def _value(value: Any, depth: int = 0) -> Any:
    """What OTLP cannot hold becomes JSON text; the SDK would drop it."""
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else str(value)
    if not isinstance(value, list | dict):
        return value
    if depth == _DEEPEST:
        return json.dumps(value)
    if isinstance(value, list):
        return [_value(item, depth + 1) for item in value]
    return {name: _value(item, depth + 1) for name, item in value.items()}

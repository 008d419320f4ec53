import gzip
import os
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple

import pytest
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as service

from support import processes, records
from support.reading import PYLOG, line, pylog

# With this time-out the SDK does not wait to try again. No proxy may carry the requests.
ENV = {"OTEL_EXPORTER_OTLP_TIMEOUT": "0.75", "no_proxy": "127.0.0.1"}
PATIENT = ENV | {"OTEL_EXPORTER_OTLP_TIMEOUT": "60"}


class Received(NamedTuple):
    resource: dict
    scope: str
    record: object


def value_of(value):
    match value.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return list(map(value_of, value.array_value.values))
        case "kvlist_value":
            return as_dict(value.kvlist_value.values)
        case kind:
            return getattr(value, kind)


def as_dict(attributes):
    return {each.key: value_of(each.value) for each in attributes}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.statuses.pop(0) if self.server.statuses else self.server.status
        if status == 200:
            assert self.path == "/v1/logs"
            self.server.received += [
                Received(as_dict(logs.resource.attributes), scoped.scope.name, record)
                for logs in service.ExportLogsServiceRequest.FromString(body).resource_logs
                for scoped in logs.scope_logs
                for record in scoped.log_records
            ]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(self.server.answer.SerializeToString())

    def log_message(self, *arguments):
        pass


class Receiver(HTTPServer):
    """Has its port from the start, but refuses connections until it is opened."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()
        self.address = f"127.0.0.1:{self.server_port}"
        self.received, self.statuses, self.status = [], [], 200
        self.answer = service.ExportLogsServiceResponse()
        self.thread = threading.Thread(target=self.serve_forever, args=[0.01])

    def open(self):
        self.server_activate()
        self.thread.start()

    def messages(self):
        return [each.record.body.string_value for each in self.received if each.scope == "APP"]

    def export(self, folder, *words, status=0, env=PATIENT):
        return pylog(
            folder, "export", "--otlp", self.address, *words, status=status, env=env
        ).stderr


@pytest.fixture
def closed():
    with Receiver() as receiver:
        yield receiver
        if receiver.thread.is_alive():
            receiver.shutdown()


@pytest.fixture
def receiver(closed):
    closed.open()
    return closed


def counting(start, stop):
    return f"for n in range({start}, {stop}): log.info('{{}}', n)"


def numbers(stop):
    return list(map(str, range(stop)))


def test_records_follow_the_log_data_model(job, receiver):
    code = r"""
        ops = pylog.get_logger("OPS", "conv")
        for write in ops.trace, ops.debug, ops.info, ops.warning, ops.error, ops.critical:
            write("two\nlines \udcff", n=3, x=0.5, ok=True, no=None, to={"a": [1, "b"]}, big=2**70)
    """
    job.run(code, level="TRACE", env={"RANK": 3})
    settings, *logged = job.records(startup=True)
    deep = "[" * 60 + "]" * 60
    with job.log.open("a") as file:
        file.write(line(0, "deep", "OPS", x=0, **{"thread.id": 1}).replace(":0,", f":{deep},"))
    receiver.address = f' "http://{receiver.address}/v1/logs/"\r'
    env = PATIENT | {"OTEL_RESOURCE_ATTRIBUTES": "team=vision"}
    assert "sent 7 records" in receiver.export(job.folder, "--component", "OPS", env=env)

    *levels, last = receiver.received
    assert [(each.record.severity_number, each.record.severity_text) for each in levels] == [
        *[(1, "TRACE"), (5, "DEBUG"), (9, "INFO"), (13, "WARN"), (17, "ERR"), (21, "CRITICAL")]
    ]
    for (resource, scope, record), written in zip(levels, logged, strict=True):
        assert record.time_unix_nano == round(written.time.timestamp() * 1e6) * 1000
        assert record.observed_time_unix_nano > record.time_unix_nano
        assert (scope, record.body.string_value) == ("OPS/conv", "two\nlines \U0010feff")
        assert resource == {
            "service.name": "ipex-log",
            "team": "vision",
            "host.name": settings.fields["host"],
            "process.pid": written.pid,
            "ipex.rank": 3,
        }
        own = {"thread.id": written.tid, "ipex.component": "OPS", "ipex.sub": "conv"}
        assert as_dict(record.attributes) == written.fields | own | {"big": str(2**70)}
    odd = as_dict(last.record.attributes)
    assert (str(odd["x"]).count("["), odd["thread.id"], odd["thread.id_"]) == (60, 7, 1)


@pytest.mark.parametrize("turnover", ["rotate_size", "split_size"])
def test_it_resumes_across_renamed_and_compressed_files(job, receiver, turnover):
    for start in 0, 300, 600:
        job.run(counting(start, start + 300), **{turnover: "8KB"}, rotate_count=50)
        if start == 600:
            for piece in records.pieces(job.log)[:-1]:
                piece.with_name(piece.name + ".gz").write_bytes(gzip.compress(piece.read_bytes()))
                piece.unlink()
        assert "missing" not in receiver.export(job.folder)
    assert "sent 0 records" in receiver.export(job.folder)
    assert receiver.messages() == numbers(900)
    assert all("host.name" in each.resource for each in receiver.received)


def test_a_failure_stops_it_where_the_next_run_goes_on(job, closed):
    job.run(counting(0, 12_000))
    assert "Connection refused" in closed.export(job.folder, status=1, env=ENV)
    closed.open()
    for status in 401, 308:  # the SDK would take the redirect for a delivery
        closed.statuses = [200, status]
        assert f"HTTP {status}" in closed.export(job.folder, status=1)
    assert 0 < len(closed.messages()) < 12_000
    closed.export(job.folder)
    assert closed.messages() == numbers(12_000)


def test_following_loses_nothing_while_the_endpoint_is_down(job, closed):
    command = [*PYLOG, "export", "--otlp", closed.address, "-f", "ipex.log"]
    exporter = job.start(command, env=ENV, popen={"preexec_fn": lambda: signal.alarm(120)})
    assert "waiting for ipex.log" in exporter.stderr.readline()
    small = {"rotate_size": "8KB", "rotate_count": 2}
    job.run(counting(0, 100), **small)
    assert "cannot send" in exporter.stderr.readline()
    for start in range(100, 800, 100):
        job.run(counting(start, start + 100), **small)
        processes.wait_until(lambda: has_open(exporter.pid, job.log))
    assert "0" not in job.messages()
    assert "another pylog export" in closed.export(job.folder, status=1)
    closed.open()
    processes.wait_until(lambda: len(closed.messages()) >= 800, 60)
    # A request that timed out on a busy machine is sent again.
    assert list(dict.fromkeys(closed.messages())) == numbers(800)
    exporter.send_signal(signal.SIGINT)
    assert "missing" not in processes.finish(exporter, status=130).stderr


def test_no_files_are_kept_on_a_disk_that_is_nearly_full(job, closed):
    code = f"""
        import pylog.export.shipping
        pylog.export.shipping._LEAST_FREE_SPACE = 1 << 62
        sys.argv[1:] = ["export", "--otlp", "{closed.address}", "-f", "ipex.log"]
        signal.alarm(120)
        import pylog.__main__
    """
    small = {"rotate_size": "8KB", "rotate_count": 1}
    job.run(counting(0, 1), **small)
    exporter = job.start(code, env=ENV, level="")
    assert "cannot send" in exporter.stderr.readline()
    job.run(counting(1, 900), **small)
    time.sleep(0.3)  # in which it would open the new file
    assert not has_open(exporter.pid, job.log)
    closed.open()
    assert any("records may be missing" in told for told in exporter.stderr)


def has_open(pid, path):
    links = [f"/proc/{pid}/fd/{name}" for name in os.listdir(f"/proc/{pid}/fd")]
    try:
        return any(os.path.samefile(link, path) for link in links)
    except FileNotFoundError:  # one was closed meanwhile
        return False


def test_it_says_when_rotation_has_passed_it(job, receiver):
    job.run("log.info('first')", rotate_size="8KB", rotate_count=1)
    receiver.export(job.folder)
    job.run(counting(0, 900), rotate_size="8KB", rotate_count=1)
    assert "records may be missing" in receiver.export(job.folder)
    assert receiver.messages() == ["first", *job.messages()]


def test_what_only_a_journal_holds_is_sent_once(job, receiver):
    producer = job.start("with log.event('load'): time.sleep(60)", sync=1)
    job.wait_for("load")
    producer.kill()
    producer.wait()
    receiver.export(job.folder)
    assert receiver.messages() == ["load", "unfinished: load"]
    job.run("log.info('next run')", sync=1)
    receiver.export(job.folder)
    assert receiver.messages() == ["load", "unfinished: load", "next run"]


def test_a_last_line_is_sent_when_it_is_whole(tmp_path, receiver):
    lines = line(0, "one") + line(1, "two", n=2) + line(2, "three")
    for size, sent in (len(lines) // 2, 1), (lines.index("}") + 1, 2), (len(lines), 3):
        (tmp_path / "ipex.log").write_text(lines[:size])
        receiver.export(tmp_path, "--state", "state")
        assert receiver.messages() == ["one", "two", "three"][:sent]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ipex.log", "state"]


def test_records_that_the_endpoint_rejects_are_told(tmp_path, receiver):
    (tmp_path / "ipex.log").write_text(line(0, "one"))
    receiver.answer.partial_success.rejected_log_records = 1
    receiver.answer.partial_success.error_message = "too old"
    assert "rejected 1 records: too old" in receiver.export(tmp_path)


def test_bad_input_is_named(job, receiver):
    job.run("log.info('one')", format="ipex")
    assert "ipex format" in receiver.export(job.folder, status=1)
    assert "could not be resumed" in receiver.export(job.folder, "-", status=1)
    receiver.address = f"grpc://{receiver.address}"
    assert "is not an OTLP/HTTP endpoint" in receiver.export(job.folder, status=1)

"""`pylog export` on a small and a large log, beside what one would write with the same libraries.

The Ray cluster is that of the tests, and the OTLP endpoint is on loopback and decodes nothing.
"""

import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import row
from reader_speed import GIGABYTE_STEPS, PYLOG, READ_CSV, SCRATCH, logged, side_by_side

SMALL_STEPS = 21
OTLP_STEPS = 2150
CLUSTER = Path(__file__).parents[1] / "tests" / "reader" / "ray_cluster.py"

COPY = f"""
import duckdb, sys
duckdb.sql(f'''
    COPY (SELECT a::TIMESTAMPTZ, b, c, d, e, f, (f->>'dur_us')::DOUBLE FROM {READ_CSV})
    TO '{{sys.argv[2]}}' (FORMAT parquet, COMPRESSION zstd, PER_THREAD_OUTPUT)''')
"""
# The SDK's usual way, flushed often enough that its queue drops nothing.
EMIT = """
import datetime, json, sys
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
provider = LoggerProvider()
provider.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(sys.argv[2])))
logger = provider.get_logger("ipex")
for number, line in enumerate(open(sys.argv[1] + "/ipex.log")):
    time, level, _, _, message, fields = line.split("\\t")
    nanos = int(datetime.datetime.fromisoformat(time).timestamp() * 1e9)
    logger.emit(timestamp=nanos, severity_text=level, body=message, attributes=json.loads(fields))
    if number % 2000 == 0:
        provider.force_flush()
provider.shutdown()
"""


class Accepting(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


@contextlib.contextmanager
def endpoint() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Accepting) as server:
        os.environ["no_proxy"] = "127.0.0.1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/logs"
        server.shutdown()


@contextlib.contextmanager
def cluster(folder: Path) -> Iterator[str]:
    os.environ.update(
        RAY_TMPDIR=str(folder),
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # on any system, this keeps Ray to loopback
        RAY_AUTH_MODE="token",
        RAY_AUTH_TOKEN=secrets.token_hex(),
    )
    command = [sys.executable, str(CLUSTER), str(folder), str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as nodes:
        assert nodes.stdout is not None
        yield nodes.stdout.readline().decode().strip()


def megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def to_parquet(logs: Path, address: str) -> None:
    print(f"{megabytes_in(logs):,.0f} MB to Parquet; the Ray nodes' CPU and memory are left out")
    out = logs.parent / SCRATCH
    export = [*PYLOG, "export", str(logs), "--parquet", str(out)]
    commands = {
        "DuckDB COPY": [sys.executable, "-c", COPY, str(logs), str(out)],
        "export --parquet --ray": [*export, "--ray", address],
        "export --parquet": export,
    }
    side_by_side(commands, logs.parent, 3)
    kept = out.rename(logs.with_suffix(".parquet"))
    row("  its size", f"{megabytes_in(kept):.2f} MB")
    side_by_side({"stats of the export": [*PYLOG, "stats", str(kept)]}, logs.parent, 3)


def to_otlp(logs: Path, url: str, rounds: int) -> None:
    print(f"{megabytes_in(logs):,.0f} MB by OTLP")
    state = ["--state", str(logs.parent / SCRATCH)]
    commands = {
        "the SDK's logger": [sys.executable, "-c", EMIT, str(logs), url],
        "export --otlp": [*PYLOG, "export", str(logs), "--otlp", url, *state],
    }
    side_by_side(commands, logs.parent, rounds)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, medium, large = (
            logged(folder / str(steps), steps, level="INFO")
            for steps in (SMALL_STEPS, OTLP_STEPS, GIGABYTE_STEPS)
        )
        with cluster(folder) as address:
            to_parquet(small, address)
            to_parquet(large, address)
        with endpoint() as url:
            to_otlp(small, url, 3)
            to_otlp(medium, url, 1)


if __name__ == "__main__":
    main()

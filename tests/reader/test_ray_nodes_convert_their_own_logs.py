import contextlib
import ipaddress
import os
import secrets
import socket
import struct
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

from support import processes
from support.reading import line, operator, pylog, stats


class Cluster(NamedTuple):
    address: str
    homes: list[Path]  # `~` of each node, which stands for its own disk
    env: dict[str, str]

    def export(self, folder, *words, status=0):
        command = ["export", "--parquet", "out", "--ray", self.address, *words]
        return pylog(folder, *command, status=status, env=self.env | {"HOME": folder}).stderr


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    homes = [tmp_path_factory.mktemp("node") for _ in range(2)]
    with tempfile.TemporaryDirectory() as scratch:  # short enough for a socket's name
        env = {
            "RAY_TMPDIR": scratch,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray to loopback
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
        }
        command = [sys.executable, Path(__file__).with_name("ray_cluster.py"), *homes]
        with processes.start(command, scratch, env | {"HOME": scratch}) as nodes:
            address = nodes.stdout.readline().strip()
            assert address, nodes.stderr.read()
            yield Cluster(address, homes, env)
            processes.finish(nodes)


def test_each_node_gives_its_own_logs_and_a_shared_log_comes_once(cluster, tmp_path):
    for rank, home in enumerate(cluster.homes):
        # One path on both nodes, and the same banner first.
        calls = [operator(9 * n + rank, "mm", n % 5, author=f"r{rank}:7:7") for n in range(3000)]
        (home / "ipex.1.log").write_text("starting\n" + "".join(calls[:1000]))
        (home / "ipex.log").write_text("".join(calls[1000:]) + line(0, "x", level="DEBUG"))
    (tmp_path / "shared.log").write_text(line(5, "slow disk", level="WARN", author="r2:7:7"))

    told = cluster.export(tmp_path, "~/ipex.log", "shared.log", "--level", "INFO")
    assert told == "pylog: skipped 2 lines that are not records\npylog: wrote 3 logs to out\n"
    assert sorted(path.name for path in tmp_path.glob("out/rank=*")) == [
        f"rank={rank}" for rank in range(3)
    ]
    names = [*cluster.homes, tmp_path / "shared.log"]
    exported, original = stats(tmp_path, "out"), stats(tmp_path, "--level", "INFO", *names)
    assert sorted(exported.pop("logs")) == sorted(original.pop("logs"))
    assert exported == original
    assert exported["records"] == 6001


def test_what_goes_wrong_on_a_node_is_told(cluster, tmp_path):
    assert "no log at ~/missing.log on any" in cluster.export(tmp_path, "~/missing.log", status=1)
    (cluster.homes[1] / "cut.log.gz").write_bytes(b"\x1f\x8b\x08")
    assert "is not a whole gzip file" in cluster.export(tmp_path, "~/cut.log", status=1)
    assert not any((tmp_path / "out").iterdir())


def test_an_address_without_a_cluster_is_refused(cluster, tmp_path):
    with socket.socket() as unopened:
        unopened.bind(("127.0.0.1", 0))
        nowhere = cluster._replace(address=f"127.0.0.1:{unopened.getsockname()[1]}")
        assert "no Ray cluster answers" in nowhere.export(tmp_path, status=1)
    assert "a running cluster" in cluster._replace(address="local").export(tmp_path, status=1)


def test_the_cluster_keeps_to_loopback(cluster):
    sockets = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if cluster.env["RAY_TMPDIR"].encode() in (process / "cmdline").read_bytes():
                sockets |= {os.readlink(link) for link in (process / "fd").iterdir()}
    tables = [path for path in Path("/proc/net").glob("??p*") if path.name[:3] in ("tcp", "udp")]
    rows = [row.split() for table in tables for row in table.read_text().splitlines()[1:]]
    bound = {row[1].partition(":")[0] for row in rows if f"socket:[{row[9]}]" in sockets}
    assert bound
    for text in bound:
        words = [int(text[at : at + 8], 16) for at in range(0, len(text), 8)]
        address = ipaddress.ip_address(struct.pack(f"={len(words)}I", *words))
        assert (getattr(address, "ipv4_mapped", None) or address).is_loopback

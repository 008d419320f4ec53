"""Has each node of a Ray cluster convert its own logs. Only the Parquet crosses the network."""

import logging
import os
import re
import socket
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from pylog.export.parquet import write_logs
from pylog.reader import ReadError
from pylog.reader.discovery import find_logs, first_record
from pylog.reader.exported import Entry
from pylog.reader.filters import Filters
from pylog.reader.log import Log
from pylog.reader.pieces import allow_many_files, pieces_of
from pylog.reader.reading import Reading

_CONNECT_SECONDS = 10

Node = dict[str, Any]
Marks = set[tuple[str, bytes]]


def write_logs_of_nodes(
    address: str, names: list[str], filters: Filters, folder: Path, notify: Callable[[str], None]
) -> list[Entry]:
    if address != "auto":
        _check_reachable(address)
    # A node's workers have a folder of their own, but `~` is each node's to expand.
    names = [name if name.startswith("~") else os.path.abspath(name) for name in names]
    try:
        with ray.init(address, log_to_driver=False, logging_level=logging.ERROR):
            nodes: list[Node] = ray.nodes()  # type: ignore[no-untyped-call]
            for node in nodes:
                if not node["Alive"]:
                    notify(f"the node {node['NodeManagerHostname']} is dead: its logs are left out")
            nodes.sort(key=lambda node: node["NodeManagerHostname"])
            shares = _shares([node for node in nodes if node["Alive"]], names)
            return _gather(shares, filters, folder)
    except RayTaskError as error:
        raise ReadError(f"on a node of the cluster: {error.cause}") from None
    except (RayError, ConnectionError, RuntimeError, ValueError) as error:
        if isinstance(error, ReadError):
            raise
        raise ReadError(f"Ray at {address}: {error}") from None


def _check_reachable(address: str) -> None:
    """Ray would keep trying for many minutes, or take `local` as an order to start a cluster."""
    if not (match := re.fullmatch(r"\[?([^/]+?)]?:([0-9]{1,5})", address)):
        raise ReadError("--ray takes the address of a running cluster, such as head:6379, or auto")
    try:
        socket.create_connection((match[1], int(match[2])), _CONNECT_SECONDS).close()
    except OSError as error:
        raise ReadError(f"no Ray cluster answers at {address}: {error}") from None


def _on(node: Node, function: Callable[..., Any], *arguments: object) -> Any:
    # It asks for no CPU, since the job that is being logged may hold them all.
    place = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
    task = ray.remote(function).options(num_cpus=0, max_retries=0, scheduling_strategy=place)
    return task.remote(*arguments)


def _shares(nodes: list[Node], names: list[str]) -> list[tuple[Node, list[str]]]:
    """Each node's logs. One on a shared file system goes to the node that has the fewest yet."""
    found = ray.get([_on(node, _logs_here, names) for node in nodes])
    for name in names:
        if not any(logs[name] for logs in found):
            raise ReadError(f"there is no log at {name} on any node")
    seers: list[dict[int, str]] = []  # for each log, the nodes that see it, and its path there
    known: dict[tuple[str, bytes], dict[int, str]] = {}
    for index, logs in enumerate(found):
        for path, marks in {path: marks for name in names for path, marks in logs[name]}.items():
            others = (known[mark] for mark in marks if mark in known and index not in known[mark])
            if (paths := next(others, None)) is None:
                seers.append(paths := {})
            paths[index] = path
            known |= dict.fromkeys(marks, paths)
    shares: list[list[str]] = [[] for _ in nodes]
    for paths in seers:
        index = min(paths, key=lambda each: len(shares[each]))
        shares[index].append(paths[index])
    return [(node, share) for node, share in zip(nodes, shares, strict=True) if share]


def _gather(shares: list[tuple[Node, list[str]]], filters: Filters, folder: Path) -> list[Entry]:
    tasks = []
    first_number = 0
    for node, paths in shares:
        tasks.append(_on(node, _convert, paths, filters, first_number))
        first_number += len(paths)
    entries = []
    for task in tasks:
        results = map(ray.get, task)
        entries += next(results)
        for name, content in results:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
    return entries


def _logs_here(names: list[str]) -> dict[str, list[tuple[str, Marks]]]:
    """A log is known by the first record of any of its files, which outlasts a rotation."""
    allow_many_files()

    def marks_of(path: str) -> Marks:
        return {(os.path.basename(path), first_record(piece)) for piece in pieces_of(path)}

    return {
        name: [(path, {mark for mark in marks_of(path) if mark[1]}) for path in find_logs([name])]
        for name in names
    }


def _convert(paths: list[str], filters: Filters, first_number: int) -> Iterator[object]:
    """Gives the entries, and then each file's name and content."""
    allow_many_files()
    reading = Reading([], filters)
    reading.logs += map(Log, paths)
    with tempfile.TemporaryDirectory(prefix="pylog-") as scratch:
        entries = write_logs(reading, Path(scratch), first_number)
        yield entries
        for name in (name for entry in entries for files in entry.blocks for name in files):
            yield name, Path(scratch, name).read_bytes()

import json
from datetime import datetime

import pytest

from support import processes
from support.reading import pylog

pytestmark = pytest.mark.system

PRODUCER = r"""
ops = pylog.get_logger("OPS", "conv")
for write in ops.trace, ops.debug, ops.info, ops.warning, ops.error, ops.critical:
    write("an error\tin words only", n=1)
    time.sleep(0.002)
log.info("")
"""


@pytest.mark.parametrize(("format", "table"), [("text", "ipex_log"), ("json", "ipex_json_log")])
@pytest.mark.parametrize("rank", [3, None])
def test_levels_components_and_times(job, format, table, rank):
    def lnav(*words):
        return processes.run(["lnav", *words], job.folder, env={"HOME": job.folder}).stdout

    env = {"TZ": "UTC", "RANK": "" if rank is None else rank}
    job.run(PRODUCER, level="TRACE", format=format, component="OPS;APP", env=env)
    (job.folder / "ipex-log.json").write_text(pylog(job.folder, "config", "--lnav").stdout)
    lnav("-i", "ipex-log.json")
    query = f";SELECT log_time, log_level, component, sub, rank, pid FROM {table}"
    rows = json.loads(lnav("-n", "-c", query, "-c", ":write-json-to -", job.log))

    levels = ["trace", "debug", "info", "warning", "error", "critical", "info"]
    assert [row["log_level"] for row in rows] == levels
    for row, record in zip(rows, job.records(), strict=True):
        assert (row["component"], row["sub"] or "") == (record.component, record.sub)
        assert (row["rank"], row["pid"]) == (rank, record.pid)
        behind = record.time - datetime.fromisoformat(row["log_time"] + "Z")
        assert 0 <= behind.total_seconds() < 0.001  # lnav keeps milliseconds
    shown = lnav("-n", "-c", ":set-min-log-level error", job.log)
    assert shown.count("OPS") == 2

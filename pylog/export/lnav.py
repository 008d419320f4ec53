"""A format file with which lnav reads `text` and `json` logs."""

from typing import Any

from pylog._levels import LogLevel

_LEVELS = {"trace": LogLevel.TRACE, "debug": LogLevel.DEBUG, "info": LogLevel.INFO}
_LEVELS |= {"warning": LogLevel.WARN, "error": LogLevel.ERR, "critical": LogLevel.CRITICAL}
_TEXT_LINE = (
    r"^[^\t]*?(?<timestamp>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}[+-]\d\d:\d\d)\t(?<level>[A-Z]+)\t"
    r"(?<component>[A-Z]+)(?:/(?<sub>[^\t]*))?\t(?:r(?<rank>\d+):)?(?<pid>\d+):(?<tid>\d+)\t"
    r"(?<body>[^\t]*)(?:\t(?<fields>.*))?$"
)
_SAMPLE = '2027-01-02T07:02:15.123456+00:00\tWARN\tOPS/aten\tr0:7:8\taten::add\t{"dur_us":1.204}'


def lnav_formats() -> dict[str, Any]:
    names = {name: {"kind": "string", "identifier": True} for name in ("component", "sub")}
    numbers = {
        name: {"kind": "integer", "identifier": True, "foreign-key": True}
        for name in ("rank", "pid", "tid")
    }
    common = {
        "level-field": "level",
        "level": {name: f"^{level}$" for name, level in _LEVELS.items()},
        "timestamp-format": ["%Y-%m-%dT%H:%M:%S.%f%z"],
        "ordered-by-time": False,
        "value": names | numbers | {"fields": {"kind": "json"}},
    }
    columns = ["__timestamp__", "level", "component", "sub", "rank", "pid", "tid", "message"]
    layout = [part for name in columns for part in (" ", {"field": name, "default-value": ""})]
    return {
        "$schema": "https://lnav.org/schemas/format-v1.schema.json",
        "ipex_log": common
        | {
            "title": "ipex-log, text",
            "regex": {"record": {"pattern": _TEXT_LINE}},
            "sample": [{"line": _SAMPLE, "level": "warning"}],
        },
        "ipex_json_log": common
        | {
            "title": "ipex-log, json",
            "json": True,
            "timestamp-field": "time",
            "body-field": "message",
            "line-format": layout[1:],
        },
    }

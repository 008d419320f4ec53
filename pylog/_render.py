"""Text for the values that the core cannot write itself. Nothing here lets an Exception out."""

import math
import numbers
import traceback
from collections.abc import Mapping
from json.encoder import encode_basestring

_DEEPEST = 32


def describe(error: BaseException) -> str:
    """An exception as the last line of its traceback has it."""
    try:
        reason = str(error)
    except Exception:
        reason = "[its __str__ raised]"
    return f"{type(error).__name__}: {reason}" if reason else type(error).__name__


def exception_fields(error: BaseException) -> dict[str, object]:
    lines = "".join(traceback.format_exception(error)).rstrip()
    return {"error": describe(error), "traceback": lines}


def _unprintable(value: object, error: Exception) -> str:
    return f"[cannot format {type(value).__name__}: {describe(error)}]"


def to_text(value: object) -> str:
    try:
        return str(value)
    except Exception as error:
        return _unprintable(value, error)


def to_message(message: object, /, *args: object, **fields: object) -> str:
    template = to_text(message)
    try:
        return template.format(*args, **fields)
    except Exception as error:
        return failed_format(error, template, *args)


def failed_format(error: Exception, template: str, *args: object) -> str:
    given = ", ".join(map(to_text, args))
    return f"{template} [cannot format: {describe(error)}] [arguments: {given}]"


def to_json(value: object, within: tuple[int, ...] = ()) -> str:
    """Strict JSON. What has no JSON form becomes its str()."""
    try:
        return _encode(value, within)
    except Exception as error:
        return encode_basestring(_unprintable(value, error))


def _encode(value: object, within: tuple[int, ...]) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if value is None:
        return "null"
    if isinstance(value, bool) or type(value).__name__ in ("bool", "bool_"):  # NumPy's too
        return "true" if value else "false"
    if isinstance(value, int | numbers.Integral):
        return str(int(value))
    if isinstance(value, float | numbers.Real):
        number = float(value)
        if math.isfinite(number):
            return repr(number)
        return '"NaN"' if math.isnan(number) else '"Infinity"' if number > 0 else '"-Infinity"'
    if not isinstance(value, list | tuple | set | frozenset | Mapping):
        return encode_basestring(str(value))
    if id(value) in within or len(within) >= _DEEPEST:
        return '"..."'
    within = (*within, id(value))
    if isinstance(value, Mapping):
        pairs = (f"{encode_basestring(to_text(k))}:{to_json(v, within)}" for k, v in value.items())
        return "{" + ",".join(pairs) + "}"
    return "[" + ",".join(to_json(item, within) for item in value) + "]"

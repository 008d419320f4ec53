"""The log's escapes, as docs/formats.md gives them.

In tables a text is unescaped, except that a byte which is not UTF-8 stays the character that
stands for it in JSON.
"""

import re

_BYTE_CHARACTERS = 0x10FE00
_UNSAFE = "\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\U0010fe80-\U0010feff"
_IN_JSON = re.compile(f"[{_UNSAFE}]")
_IN_COLUMN = re.compile(f"[{_UNSAFE}\\\\]")
_ON_SCREEN = re.compile(f"(?![\n\t])[{_UNSAFE}\udc80-\udcff]")
_SHORT = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\"}

# A column's escapes are JSON's, but for \xNN and the bare quote. Text with a stray backslash is
# not ours, and stays as it is.
UNESCAPE_MACRO = r"""
CREATE MACRO unescaped(text) AS CASE WHEN contains(text, '\') THEN coalesce(try(json_extract_string(
    '"' || replace(
        regexp_replace(replace(replace(text, '\\', '\u005c'), '"', '\"'),
                       '\\x([89a-f])', '\\udbff\\ude\1', 'g'),
        '\x', '\u00') || '"', '$')), text) ELSE text END
"""


def _column_escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    is_byte = code < 0x80 or code >= 0xDC80
    return _SHORT.get(match[0]) or (f"\\x{code % 256:02x}" if is_byte else f"\\u{code:04x}")


def _json_escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\udbff\\ude{code % 256:02x}" if code > _BYTE_CHARACTERS else f"\\u{code:04x}"


def for_column(text: str) -> str:
    return text if text.isprintable() and "\\" not in text else _IN_COLUMN.sub(_column_escape, text)


def for_json(encoded: str) -> str:
    """Finishes JSON from a library, which leaves in characters that can drive a terminal."""
    return encoded if encoded.isprintable() else _IN_JSON.sub(_json_escape, encoded)


def for_screen(text: str) -> str:
    """Keeps line breaks and backslashes, which people read better as they are."""
    return _ON_SCREEN.sub(_column_escape, text).replace("\t", "    ")

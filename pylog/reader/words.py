"""Plain text that a pattern's matches hold. Searching for it is far quicker than parsing."""

import re
from typing import NamedTuple

_ANY_CASE = "(?i)"
_ALSO_IN_ANY_CASE = {"k": "\N{KELVIN SIGN}", "s": "\N{LATIN SMALL LETTER LONG S}"}
_MOST_WORDS = 8  # each takes a search of its own
# Of a regular expression: a character that is never escaped in a log, or another simple thing.
_PIECE = re.compile(
    r"""\| | (?: (?P<plain>[\w :,=-]) | [.^$"'/] | \\[bBdDsSwW\W] | \[\^?[^][\\^]+\]
          | \( (?!\?) [^][()\\]* \) )
        (?P<repeat>(?: [*+?] | \{[0-9]+,?[0-9]*\} )*)""",
    re.ASCII | re.VERBOSE,
)


class Words(NamedTuple):
    """Each selected line holds one of `texts` as it is, unless there are none."""

    texts: list[str]
    any_case: bool = False


def words_of(pattern: str) -> Words:
    """The longest that is sure in each alternative. What is not understood here gives none."""
    any_case = pattern.startswith(_ANY_CASE)
    words, word, end = [""], "", len(_ANY_CASE) * any_case
    while piece := _PIECE.match(pattern, end):
        words += [""] * (piece[0] == "|")
        word = word + piece["plain"] if piece["plain"] and not piece["repeat"] else ""
        words[-1] = max(words[-1], word, key=len)
        end = piece.end()
    if end < len(pattern) or not all(words) or len(words) > _MOST_WORDS:
        return Words([])
    if any_case:
        words = [word.lower() for word in words]
        words += [twin for letter, twin in _ALSO_IN_ANY_CASE.items() if letter in "".join(words)]
    return Words(words, any_case)

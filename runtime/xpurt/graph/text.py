"""Settings as people type or paste them."""

_QUOTES = "\"'\u2018\u2019\u201c\u201d"


def as_typed(setting: object) -> str:
    return str(setting).strip().strip(_QUOTES).strip()

"""Where the runtime's libraries are, found without loading them."""

import importlib.util
from pathlib import Path


def package() -> Path:
    # In an editable install this file is in the source tree, but the module is with the library.
    module = importlib.util.find_spec("xpurt._native")
    if module is None or module.origin is None:
        raise ModuleNotFoundError("the runtime is not built: pip install ./runtime", name="xpurt")
    return Path(module.origin).parent


def intel_libraries() -> Path:
    """The environment's lib folder."""
    return package().parents[2]

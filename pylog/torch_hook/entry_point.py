"""The `torch.backends` entry point. An exception here would break `import torch`.

It is installed outside the package, since a file of the user's may hide the name `pylog`.
PYTEST_DONT_REWRITE: pytest would treat this as part of our plugin, and warn if it came first.
"""

import os
import sys


def attach() -> None:
    try:
        from pylog import torch_hook

        torch_hook.attach()
    except Exception as error:
        if os.environ.get("IPEX_LOG_LEVEL"):
            print(f"ipex-log: PyTorch is not logged: {error!r}", file=sys.stderr)

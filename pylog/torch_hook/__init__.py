"""Logs stock PyTorch. `import torch` calls `attach`, through the `torch.backends` entry point."""

import sys

from pylog import _settings


def attach() -> None:
    """Put the getters and setters on `torch.xpu`, and follow the settings from now on."""
    xpu = sys.modules["torch.xpu"]
    for name, function in vars(_settings).items():
        if name.startswith(("get_log_", "set_log_")):
            setattr(xpu, name, function)
    _settings.on_change(_follow_settings)
    _follow_settings()


def _follow_settings() -> None:
    # A program that never logs imports nothing more.
    if _settings.get_log_level() < 0 and f"{__name__}.sources" not in sys.modules:
        return
    from pylog.torch_hook.problems import contained

    with contained("PyTorch"):
        from pylog.torch_hook import sources

        sources.follow_settings()

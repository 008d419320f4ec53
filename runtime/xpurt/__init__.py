"""The native half of `pylog.xpu`, which is the name to import."""

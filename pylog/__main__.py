"""`python -m pylog` is the `pylog` command."""

from pylog.cli import main

main()

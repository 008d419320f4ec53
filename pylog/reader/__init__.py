"""Reads logs: names -> logs -> pieces -> blocks of lines -> tables of selected records."""


class ReadError(ValueError):
    """What was asked for cannot be read. The message is for the user."""

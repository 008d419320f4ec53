"""The log levels."""

import enum


class LogLevel(enum.IntEnum):
    """Equals its number and prints its name."""

    DISABLED = -1
    TRACE = 0
    DEBUG = 1
    INFO = 2
    WARN = 3
    ERR = 4
    CRITICAL = 5

    OFF = DISABLED
    WARNING = WARN
    ERROR = ERR
    FATAL = CRITICAL

    def __str__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        return format(self.value if spec.endswith("d") else self.name, spec)


LevelLike = int | str

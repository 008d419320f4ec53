"""Events whose steps are written as they happen."""

from __future__ import annotations

import functools

from pylog._core import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

RunningEvent = native.RunningEvent


class Event:
    """What `Logger.event` returns: use it in a `with`, or to decorate a function."""

    __slots__ = ("_running", "_start")

    def __init__(self, start: Callable[[], native.RunningEvent]) -> None:
        self._start = start
        self._running: list[native.RunningEvent] = []

    def __enter__(self) -> native.RunningEvent:
        running = self._start()
        self._running.append(running)
        return running

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        running = self._running.pop()
        clean_exit = isinstance(error, SystemExit) and error.code in (0, None)
        if error is None or clean_exit or isinstance(error, GeneratorExit):
            running._end()
        else:
            from pylog._render import describe

            running._end(describe(error))

    async def __aenter__(self) -> native.RunningEvent:
        return self.__enter__()

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.__exit__(kind, error, traceback)

    def __call__(self, function: Function) -> Function:
        """Each call is an event of its own, which lasts as long as the function really runs."""
        import inspect

        def plain(*args: object, **kwargs: object) -> object:
            with Event(self._start):
                return function(*args, **kwargs)

        async def coroutine(*args: object, **kwargs: object) -> object:
            with Event(self._start):
                return await function(*args, **kwargs)

        def generator(*args: object, **kwargs: object) -> Generator[object, object, object]:
            with Event(self._start):
                return (yield from function(*args, **kwargs))

        if inspect.isasyncgenfunction(function):
            raise TypeError("in an async generator, use `with log.event(...)` around its body")
        wrapper: Callable[..., object] = plain
        if inspect.iscoroutinefunction(function):
            wrapper = coroutine
        elif inspect.isgeneratorfunction(function):
            wrapper = generator
        return functools.wraps(function)(wrapper)  # type: ignore[return-value]

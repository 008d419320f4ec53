"""Fields for everything that is logged inside a block."""

from contextvars import ContextVar

from pylog._core import native

_open_blocks: ContextVar[tuple["context", ...]] = ContextVar("pylog.blocks", default=())


class context:
    """In a `with`, adds fields to whatever this thread or task logs, from C++ too."""

    def __init__(self, /, **fields: object) -> None:
        self._fields = fields

    def __enter__(self) -> None:
        self._become((*_open_blocks.get(), self), entering=True)

    def __exit__(self, *exception: object) -> None:
        # A generator's block may end before one that began after it, or in another task.
        blocks = _open_blocks.get()
        for index in reversed(range(len(blocks))):
            if blocks[index] is self:
                self._become(blocks[:index] + blocks[index + 1 :], entering=False)
                return

    @staticmethod
    def _become(blocks: tuple["context", ...], entering: bool) -> None:
        _open_blocks.set(blocks)
        merged = {name: value for block in blocks for name, value in block._fields.items()}
        native.set_context(merged, entering)

"""What every object that holds the library's memory has in common."""

from __future__ import annotations

from typing import Any, Generic, TypeVar

_Held = TypeVar("_Held")
_Self = TypeVar("_Self", bound="Closable[Any]")


class Closable(Generic[_Held]):
    """A context manager that raises ValueError when used after `close`."""

    _held: _Held | None = None

    @property
    def _handle(self) -> _Held:
        held = self._held
        if held is None:
            raise ValueError(f"the {type(self).__name__} is closed")
        return held

    @property
    def closed(self) -> bool:
        """Whether `close` was called."""
        return self._held is None

    def close(self) -> None:
        """Lets go of the memory without waiting for collection. What came from it stays valid."""
        self._held = None

    def __enter__(self: _Self) -> _Self:
        _ = self._handle
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied")

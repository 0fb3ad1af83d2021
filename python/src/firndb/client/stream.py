"""The items of a scan or a watch. The engine makes one only when it is asked to, so a slow reader holds little."""

from typing import Self, cast

from .request import Request
from .targets import Held


class Stream:
    def __init__(self, held: object) -> None:
        self._held = cast(Held, held)
        self._next = Request(self._held, "next")
        self._is_closed = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> object:
        """The engine makes the following item while the caller works on this one."""
        if self._is_closed:
            raise StopIteration
        try:
            item = cast(dict[str, object], self._next.wait())
        except Exception:
            if self._is_closed:
                raise StopIteration from None
            self.close()
            raise
        if item["done"]:
            self.close()
            raise StopIteration
        self._next = Request(self._held, "next")
        return item["value"]

    def close(self) -> None:
        """Another thread may call it, and so end a wait."""
        self._is_closed = True
        self._held.release()

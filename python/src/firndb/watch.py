from typing import Self

from .client.stream import Stream
from .results import WatchEvent, built


class Watch:
    """Gives each commit that makes or deletes versions, once and in order, until it or its store is closed."""

    def __init__(self, held: object) -> None:
        self._events = Stream(held)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> WatchEvent:
        return built(WatchEvent, next(self._events))

    def close(self) -> None:
        """Another thread may call it, and so end a wait."""
        self._events.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

from typing import Self

from .client.stream import Stream
from .results import WatchEvent, built


class Watch(Stream):
    """Gives each commit that makes or deletes versions, once and in order, until it or its store is closed."""

    def __next__(self) -> WatchEvent:
        return built(WatchEvent, super().__next__())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

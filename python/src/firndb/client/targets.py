"""What a call is made on."""

import os
import uuid
import weakref
from dataclasses import dataclass, field
from functools import lru_cache

from ..errors import invalid
from . import child
from .wire import Tagged

Path = str | os.PathLike[str]


def path_here(kind: str, path: object) -> Tagged:
    """A relative path keeps its meaning after a change of directory, and in another process."""
    return Tagged(kind, path=os.fspath(path) if isinstance(path, os.PathLike) else path, cwd=os.getcwd())


class Place:
    """One open store. The engine opens it when a call first names it, so it outlives the engine's process."""

    def __init__(self, url: Tagged, options: dict[str, object], key: str | None = None) -> None:
        self.url, self.options, self.key = url, options, key or uuid.uuid4().hex
        self.is_closed = False
        # At exit, a writer that was left open still needs its store.
        weakref.finalize(self, child.release, self.key).atexit = False  # type: ignore[misc]

    def close(self) -> None:
        self.is_closed = True
        child.release(self.key)

    def __reduce__(self) -> tuple[object, ...]:
        if self.url.parts["path"] == "memory:":
            raise invalid("A store in memory cannot be pickled, since no other process could reach its rows.")
        return _copy, (self.key.removesuffix(" copy"), self.url, self.options)


@lru_cache(16)
def _copies(key: str) -> list[Place]:
    return []


def _copy(key: str, url: Tagged, options: dict[str, object]) -> Place:
    """The tasks of one job share a store, and so its connections and its cache."""
    known = _copies(key)
    if not known or known[-1].is_closed:
        known[:] = [Place(url, options, f"{key} copy")]
    return known[-1]


@dataclass(frozen=True)
class Address:
    """A store, or with `within` one of its libraries, branches or typed symbols."""

    place: Place
    within: dict[str, object] = field(default_factory=dict)

    def json(self) -> dict[str, object]:
        if self.place.is_closed:
            raise invalid("The store is closed.")
        return {"key": self.place.key, "store": [self.place.url, self.place.options], **self.within}


class Held:
    """A transaction, a writer or a stream. It lives in one engine, and ends with it."""

    def __init__(self, engine: child.Child, number: int, owner: object) -> None:
        self.engine, self.number = engine, number
        # Its store must stay open.
        self._owner = owner
        self.release = weakref.finalize(self, engine.tell, {"release": number})
        self.release.atexit = False  # type: ignore[misc]

    def __reduce__(self) -> tuple[object, ...]:
        raise invalid("A transaction, a writer or a stream cannot be pickled. Pass the library instead.")

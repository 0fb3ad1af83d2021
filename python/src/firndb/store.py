import os
from typing import Literal

from . import command
from .errors import FirnError
from .library import Library
from .line import Line
from .storage import Storage


class Store:
    """The libraries of one application."""

    def __init__(self, url: str | os.PathLike[str], application: str = "default") -> None:
        self._storage = Storage(os.fspath(url))
        self.application = application

    def library(self, name: str = "default", *, create: bool = False) -> Library:
        for make in (self._open, self.create_library) if create else ():
            try:
                return make(name)
            except FirnError as error:
                if error.code not in ("E_NO_SUCH_LIBRARY", "E_ALREADY_EXISTS"):
                    raise
        return self._open(name)

    def create_library(
        self,
        name: str,
        *,
        encoding: Literal["packed", "plain"] | None = None,
        dynamic_schema: bool = False,
        dedup: bool = False,
        rows_per_segment: int | None = None,
    ) -> Library:
        """The encoding is "packed" by default. Other engines can read the files of "plain"."""
        line = Line(self._storage, self.application, name)
        shape = {"dynamic-schema": dynamic_schema, "dedup": dedup, "rows-per-segment": rows_per_segment}
        command.run(line, "library create", [name], {"encoding": encoding, **shape})
        return self._open(name)

    def _open(self, name: str) -> Library:
        return Library(Line(self._storage, self.application, name).opened())


def open(url: str | os.PathLike[str], application: str = "default") -> Store:
    """Opens a folder, or "s3://bucket/prefix?endpoint=…". It sends no request and creates nothing."""
    return Store(url, application)

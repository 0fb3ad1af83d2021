import os
from typing import Self, Unpack, cast

from . import options as o
from .arguments import sent
from .client.request import call
from .client.targets import Address, Path, Place, path_here
from .library import Library, opened
from .reports import ClearedCache, MaintainReport
from .results import built, html_table


class Store:
    """The libraries of one application."""

    def __init__(self, url: Path, application: str = "default", **options: Unpack[o.Open]) -> None:
        options["author"] = options.get("author") or os.getenv("FIRN_AUTHOR") or None
        self.application = application
        self._address = Address(Place(path_here("store", url), {"application": application, **sent(options, o.Open)}))
        call(self._address, "open")

    def __repr__(self) -> str:
        return f"<firndb.Store {self._address.place.url.parts['path']!r}, application {self.application!r}>"

    def _repr_html_(self) -> str:
        return html_table([("application", self.application)], ["Store", self._address.place.url.parts["path"]])

    def library(self, name: str = "default", *, create: bool = False, **settings: Unpack[o.LibrarySettings]) -> Library:
        """The settings apply only if it is created."""
        options = {**sent(settings, o.LibrarySettings), "create": create}
        return opened(self._address, call(self._address, "library", [name], options))

    def create_library(self, name: str, **settings: Unpack[o.LibrarySettings]) -> Library:
        """The encoding is "packed" by default. Other engines can read the files of "plain"."""
        identity = call(self._address, "createLibrary", [name], sent(settings, o.LibrarySettings), changes=True)
        return opened(self._address, identity)

    def set_library_options(self, name: str, **settings: Unpack[o.LibrarySettings]) -> None:
        """For what is written from now on, by every client."""
        call(self._address, "setLibraryOptions", [name], sent(settings, o.LibrarySettings), changes=True)

    def delete_library(self, name: str) -> None:
        """Removes a library and all its data for good, if there is one."""
        call(self._address, "deleteLibrary", [name], changes=True)

    def has_library(self, name: str) -> bool:
        return bool(call(self._address, "hasLibrary", [name]))

    def list_libraries(self) -> list[str]:
        return cast(list[str], call(self._address, "listLibraries"))

    def list_applications(self) -> list[str]:
        return cast(list[str], call(self._address, "listApplications"))

    def close(self) -> None:
        """Waits for running calls, flushes writers, ends watches, and refuses further calls. It is optional."""
        if not self._address.place.is_closed:
            call(self._address, "close")
            self._address.place.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open(url: Path, application: str = "default", **options: Unpack[o.Open]) -> Store:
    """Opens a folder, "memory:", or an s3://, az:// or gs:// URL. It sends no request to storage."""
    return Store(url, application, **options)


def maintain(url: Path, **options: Unpack[o.Maintain]) -> MaintainReport:
    """Prunes if asked to, compacts and sweeps one library, one application, or all of them."""
    reply = call(None, "maintain", [path_here("store", url)], sent(options, o.Maintain), changes=True)
    return built(MaintainReport, reply)


def clear_cache(directory: Path) -> ClearedCache:
    return built(ClearedCache, call(None, "clearCache", [path_here("directory", directory)]))

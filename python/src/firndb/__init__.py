"""Firn's versioned tables, for pandas, pyarrow and Dask. Reading needs no Node; writing runs the `firn` command."""

from .command import Commit
from .errors import FirnError
from .library import Library, VersionInfo
from .store import Store, open

__all__ = ["Commit", "FirnError", "Library", "Store", "VersionInfo", "open"]

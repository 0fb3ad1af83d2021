"""Firn's versioned tables, for pandas, pyarrow, Polars, Dask and Spark. The engine runs in a child process, on Node."""

from importlib import import_module
from types import ModuleType

from .errors import FirnError
from .filters import Expression, Filter, col, lit
from .library import Library, copy_library
from .results import Commit, Description, Diff, Progress, Published, Rules, TransactionResult, VersionInfo, WatchEvent
from .store import Store, clear_cache, maintain, open
from .symbol import Symbol
from .transaction import Transaction
from .watch import Watch
from .writer import Writer

__all__ = [
    "Commit",
    "Description",
    "Diff",
    "Expression",
    "Filter",
    "FirnError",
    "Library",
    "Progress",
    "Published",
    "Rules",
    "Store",
    "Symbol",
    "Transaction",
    "TransactionResult",
    "VersionInfo",
    "Watch",
    "WatchEvent",
    "Writer",
    "clear_cache",
    "col",
    "copy_library",
    "lit",
    "maintain",
    "open",
]


def __getattr__(name: str) -> ModuleType:
    """`firndb.spark` needs pyspark, so it loads only when it is used."""
    if name != "spark":
        raise AttributeError(f"module 'firndb' has no attribute {name!r}")
    return import_module(".spark", __name__)

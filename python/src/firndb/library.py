from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, Unpack, cast

import pandas as pd
import pyarrow as pa

from . import options as o
from .arguments import moment, sent
from .client.request import call, warn
from .client.targets import Address, Held
from .client.wire import Callback
from .editor import Editor, needed_moment, types_of
from .errors import FirnError, invalid
from .filters import Filter
from .frames.fit import Shape
from .frames.long_texts import MIN_ROWS
from .frames.to_arrow import Data
from .loads import Batch, Load, Verb, load_of, loads_of, needs_shape
from .reader import Reply
from .results import (
    BranchInfo,
    Commit,
    CopyLibraryResult,
    Difference,
    EraseResult,
    LibraryOptions,
    Listing,
    LogEntry,
    PruneResult,
    Published,
    SnapshotInfo,
    TransactionResult,
    built,
    html_table,
)
from .transaction import Transaction
from .upkeep import Upkeep
from .watch import Watch
from .writer import Writer

if TYPE_CHECKING:
    import dask.dataframe as dd
    import polars as pl

    from .symbol import Symbol

#: Of an atomic batch, these belong to the whole.
OF_THE_WHOLE = ("message", "known_at", "once", "on_progress")
MAX_SHAPES = 10_000


class Library(Editor[Commit], Upkeep):
    """A set of symbols, each with its history, or a branch of one. `Store.library` opens it.

    Threads may share it, and it can be pickled.
    """

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self._address = address
        self._shapes: dict[str, Shape | None] = {}
        parts = cast(dict[str, dict[str, str]], address.within)
        self.name = parts["library"]["name"]
        self.application = str(address.place.options["application"])
        #: None on the main line.
        self.branch_name = parts["branch"]["name"] if "branch" in parts else None

    def __repr__(self) -> str:
        return f"<firndb.Library {self.name!r}{f', branch {self.branch_name!r}' if self.branch_name else ''}>"

    def _repr_html_(self) -> str:
        place = {"store": self._address.place.url.parts["path"], "application": self.application}
        return html_table({**place, "branch": self.branch_name or "the main line"}.items(), ["Library", self.name])

    @property
    def options(self) -> LibraryOptions:
        """As they were last seen."""
        return built(LibraryOptions, call(self._on, "options"))

    @property
    def format(self) -> int:
        return cast(int, call(self._on, "format"))

    def symbol(
        self, name: str, columns: "pa.Schema | Mapping[str, pa.DataType]", *, index: str | None = None
    ) -> "Symbol":
        """A symbol that must have these columns. Its calls convert data to them, and refuse a table with others."""
        from .symbol import Symbol

        declared = [name, types_of(columns), {} if index is None else {"index": index}]
        return Symbol(Address(self._address.place, {**self._address.within, "symbol": declared}), name, index)

    def scan_polars(self, symbol: str, **options: Unpack[o.Subset]) -> "pl.LazyFrame":
        """The version is chosen now. The query's columns, simple filters and limit decide what is fetched later."""
        from .parts import Version
        from .polars_source import scan

        return scan(Version.of(self._address, symbol, options))

    def to_dask(self, symbol: str, *, partition_rows: int = 1_000_000, **options: Unpack[o.Subset]) -> "dd.DataFrame":
        """As `read_pandas`, in partitions of whole segments. The version is chosen now, and the rows are read later."""
        from .partitions import to_dask
        from .parts import Version

        return to_dask(Version.of(self._address, symbol, options), partition_rows)

    def write_dask(
        self,
        symbol: str,
        frame: "dd.DataFrame",
        *,
        mode: Literal["write", "append"] = "write",
        index: str | None = None,
        sort: bool = False,
        **options: Unpack[o.Commit],
    ) -> Commit:
        """Makes one version of all the partitions, which the workers store side by side."""
        from .partitions import write_dask

        if mode not in ("write", "append"):
            raise invalid(f'mode must be "write" or "append", but it is {mode!r}.')
        finalizing = {"mode": mode, "sort": sort, **sent(options, o.Commit)}
        return self._made(write_dask(self._address, symbol, frame, index, finalizing))

    def write_batch(self, batch: Batch, *, atomic: bool = False, **shared: Unpack[o.Write]) -> list[Commit | FirnError]:
        """Each write is its own commit, and one that fails has its error in its place, unless the batch is `atomic`."""
        return self._load_each("write", batch, atomic, shared)

    def append_batch(
        self, batch: Batch, *, atomic: bool = False, **shared: Unpack[o.Write]
    ) -> list[Commit | FirnError]:
        return self._load_each("append", batch, atomic, shared)

    def update_batch(
        self, batch: Batch, *, atomic: bool = False, **shared: Unpack[o.Update]
    ) -> list[Commit | FirnError]:
        return self._load_each("update", batch, atomic, shared)

    def upsert_batch(
        self, batch: Batch, *, atomic: bool = False, **shared: Unpack[o.Upsert]
    ) -> list[Commit | FirnError]:
        return self._load_each("upsert", batch, atomic, shared)

    def transaction(
        self, function: Callable[[Transaction], object], **options: Unpack[o.Transaction]
    ) -> TransactionResult:
        """Commits all the changes that `function` makes through its argument, or none.

        If another writer has changed a symbol that it has read, it runs again. If it raises, nothing is published.
        """
        values: list[object] = [None]

        def run(args: list[object]) -> None:
            values[0], transaction = None, Transaction(cast(Held, args[0]), self._on)
            value = function(transaction)
            if transaction._failure:
                raise transaction._failure
            values[0] = value

        if not callable(function):
            raise invalid(
                "A transaction takes a function, as in lib.transaction(lambda tx: …), since it may run again."
            )
        reply = self._call("transaction", [Callback(run)], options, o.Transaction, changes=True)
        return built(TransactionResult, {**cast(Reply, reply), "value": values[0]})

    def writer(self, **options: Unpack[o.Writer]) -> Writer:
        """For feeds: it gathers small appends to any symbols, and commits them together."""
        return Writer(self._on, options)

    def watch(self, symbol: str, **options: Unpack[o.Watch]) -> Watch:
        """Follows a symbol's commits from now on, or from `after`."""
        return Watch(self._call("watch", [symbol], options, o.Watch))

    def watch_many(self, **options: Unpack[o.WatchMany]) -> Watch:
        """With `prefix`, it also follows the symbols that are made later."""
        return Watch(self._call("watchMany", [], options, o.WatchMany))

    def stage(self, symbol: str, data: Data, **options: Unpack[o.Stage]) -> str:
        """Stores a chunk for a later `finalize`, and gives its id."""
        load = load_of("stage", symbol, data, options, None)
        return str(cast(Reply, self._change("stage", symbol, [load.data], load.options))["id"])

    def staged_symbols(self) -> list[str]:
        return cast(list[str], call(self._on, "stagedSymbols"))

    def log(self, **options: Unpack[o.Log]) -> list[LogEntry]:
        """Who changed what, newest first. A transaction is one entry."""
        return built(list[LogEntry], self._call("log", [], options, o.Log))

    def compare(self, old: o.Moment, new: o.Moment = "latest", **options: Unpack[o.EachSymbol]) -> list[Difference]:
        """The symbols that differ between two states. A state is a moment, {"branch": name} or "latest"."""
        return built(list[Difference], self._call("compare", [moment(old), moment(new)], options, o.EachSymbol))

    def prune(self, **options: Unpack[o.Prune]) -> PruneResult:
        """Deletes old versions of many symbols. The latest always stays."""
        return built(PruneResult, self._call("prune", [], options, o.Prune, changes=True))

    def undelete(self, symbol: str, **options: Unpack[o.Message]) -> Commit:
        """Brings back the versions that the last `delete_symbol` took, until a sweep has passed it."""
        return self._commit("undelete", symbol, [], sent(options, o.Message))

    def restore_all(self, as_of: o.Moment | None = None, **options: Unpack[o.RestoreAll]) -> Published:
        """Gives each symbol a version with what it held then, and deletes those that did not exist."""
        then = needed_moment(as_of, options.pop("snapshot", None))
        return built(Published, self._call("restoreAll", [then], options, o.RestoreAll, changes=True))

    def revert(self, symbol: str | None = None, version: int | None = None, **options: Unpack[o.Revert]) -> Published:
        """Undoes one version, or with `transaction` a whole one of those, and keeps what came later."""
        given = {"symbol": symbol, "version": version, "transaction": options.pop("transaction", None)}
        target = {name: value for name, value in given.items() if value is not None}
        if list(target) not in (["symbol", "version"], ["transaction"]):
            raise invalid("Give a symbol and a version, or else `transaction`.")
        return built(Published, self._call("revert", [target], options, o.Revert, changes=True))

    def erase(self, symbol: str, where: Filter | str, **options: Unpack[o.Erase]) -> EraseResult:
        """Takes the rows that pass a filter out of every version, snapshot and staged chunk, for good."""
        return built(EraseResult, self._call("erase", [symbol, where], options, o.Erase, changes=True))

    def rename_symbol(self, symbol: str, new: str, **options: Unpack[o.Message]) -> Commit:
        """Moves a symbol with its live versions and their times."""
        return self._commit("renameSymbol", symbol, [new], sent(options, o.Message))

    def copy_symbol(self, symbol: str, new: str, **options: Unpack[o.CopySymbol]) -> Commit:
        return self._commit("copySymbol", symbol, [new], sent(options, o.CopySymbol))

    def create_snapshot(self, name: str, **options: Unpack[o.Snapshot]) -> SnapshotInfo:
        """Pins each symbol's latest version, or an earlier one, through later deletes and sweeps."""
        return built(SnapshotInfo, self._call("createSnapshot", [name], options, o.Snapshot, changes=True))

    def delete_snapshot(self, name: str) -> None:
        call(self._on, "deleteSnapshot", [name], changes=True)

    def list_snapshots(self) -> list[str]:
        return [each.name for each in self.describe_snapshots()]

    def describe_snapshots(self) -> list[SnapshotInfo]:
        """With their times and their metadata."""
        return built(list[SnapshotInfo], call(self._on, "listSnapshots"))

    def create_branch(self, name: str, **which: Unpack[o.Which]) -> "Library":
        """Starts a branch from the latest versions, or from those of a moment. It copies no data."""
        return opened(self._address, self._call("createBranch", [name], which, o.Which, changes=True))

    def branch(self, name: str) -> "Library":
        return opened(self._address, call(self._on, "branch", [name]))

    def list_branches(self) -> list[str]:
        return [each.name for each in self.describe_branches()]

    def describe_branches(self) -> list[BranchInfo]:
        return built(list[BranchInfo], call(self._on, "listBranches"))

    def delete_branch(self, name: str) -> None:
        """Removes a branch and all that was written on it, for good. What has been merged stays."""
        call(self._on, "deleteBranch", [name], changes=True)

    def merge(self, name: str, **options: Unpack[o.Merge]) -> Published:
        """Publishes a branch's changes in one transaction, and leaves the branch as it is."""
        return built(Published, self._call("merge", [name], options, o.Merge, changes=True))

    def _load(self, verb: Verb, symbol: str, data: Data, options: Mapping[str, object]) -> Commit:
        """It first tries the shape that the symbol last had, which saves a request. The engine refuses any other."""
        known = self._shapes.get(str(symbol))
        if known and isinstance(data, pd.DataFrame) and len(data) < MIN_ROWS and needs_shape(verb, data, options):
            try:
                load = load_of(verb, symbol, data, options, known)
                guard = {"ifShape": {"schema": known.schema, "index": known.index}}
                return self._commit(verb, symbol, [load.data], load.options | guard)
            except FirnError as error:
                if error.code not in ("E_SCHEMA", "E_INVALID_ARGUMENT"):
                    raise
        return super()._load(verb, symbol, data, options)

    def _shape_of(self, symbol: str) -> Shape | None:
        shape = super()._shape_of(symbol)
        if len(self._shapes) >= MAX_SHAPES:
            self._shapes.clear()
        # The order of categories lies in the rows, so the engine could not tell that it has changed.
        self._shapes[str(symbol)] = None if not shape or shape.is_empty or shape.has_order else shape
        return shape

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_shapes": {}}

    def _made(self, reply: object) -> Commit:
        return built(Commit, reply)

    def _load_each(
        self, verb: Verb, batch: Batch, atomic: bool, given: Mapping[str, object]
    ) -> list[Commit | FirnError]:
        whole = {name: given.get(name) for name in (OF_THE_WHOLE if atomic else ["on_progress"])}
        loads = loads_of(verb, batch, {name: given[name] for name in given.keys() - whole.keys()}, self._shaped_by)
        for refusal in [each for each in loads if atomic and isinstance(each, FirnError)]:
            raise refusal
        requests = [
            {"symbol": each.symbol, "data": each.data, **each.options} for each in loads if isinstance(each, Load)
        ]
        options = {**sent(whole, o.Once), "atomic": atomic}
        replies = iter(cast(list[Reply], call(self._on, f"{verb}Batch", [requests], options, changes=True)))
        results = Listing(self._settled(next(replies)) if isinstance(each, Load) else each for each in loads)
        if failures := [each for each in results if isinstance(each, FirnError)]:
            warn(f"{len(failures)} of {len(results)} in the batch failed. The first: {failures[0]}")
        return results

    def _settled(self, reply: Reply) -> Commit | FirnError:
        return cast(FirnError, reply["reason"]) if "reason" in reply else self._made(reply["value"])


def opened(address: Address, identity: object) -> Library:
    return Library(Address(address.place, cast(Reply, identity)))


def copy_library(source: Library, target: Library, **options: Unpack[o.CopyLibrary]) -> CopyLibraryResult:
    """Brings `target` up to date with `source`, in any store, beside running writers. It sends only what is new."""
    if not isinstance(target, Library) or not isinstance(source, Library):
        raise invalid("copy_library takes two libraries, from store.library().")
    reply = source._call("copyLibrary", [target._address.json()], options, o.CopyLibrary, changes=True)
    return built(CopyLibraryResult, reply)

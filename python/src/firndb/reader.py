"""The calls that read symbols, which a library and a transaction both have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Unpack, cast

import pandas as pd
import pyarrow as pa

from . import options as o
from .arguments import check_names, listed, moment, sent
from .client.request import Target, call
from .client.stream import Stream
from .client.wire import Json
from .errors import FirnError, invalid, snake_case
from .frames.from_arrow import TEXT_IS_OBJECTS, to_frame
from .frames.notes import levels_of, notes_of
from .results import Description, Diff, ReadPlan, VersionInfo, built

if TYPE_CHECKING:
    import polars as pl

Reply = dict[str, object]


class Reader:
    def __init__(self, on: Target) -> None:
        self._on = on

    def read(self, symbol: str, **options: Unpack[o.Read]) -> pa.Table:
        """One version, with the stored types. The index comes first, whether `columns` names it or not."""
        return self._ask("read", [symbol], options, o.Read)["table"]

    def read_pandas(self, symbol: str, **options: Unpack[o.Read]) -> pd.DataFrame:
        """As `read`, with the symbol's index as the frame's."""
        wanted = self._with_levels(symbol, options)
        return _frame_in(self._ask("read", [symbol], wanted, o.Read, keepsCodes=TEXT_IS_OBJECTS))

    def read_polars(self, symbol: str, **options: Unpack[o.Read]) -> "pl.DataFrame":
        from .polars_source import to_polars

        return to_polars(self.read(symbol, **options))

    def head(self, symbol: str, n: int = 5, **options: Unpack[o.Read]) -> pa.Table:
        return self._ask("head", [symbol, n], options, o.Read)["table"]

    def tail(self, symbol: str, n: int = 5, **options: Unpack[o.Read]) -> pa.Table:
        return self._ask("tail", [symbol, n], options, o.Read)["table"]

    def scan(self, symbol: str, **options: Unpack[o.Read]) -> pa.RecordBatchReader:
        """The rows of `read`, in bounded memory. All are of one version."""
        return self._scan("scan", [symbol], options, o.Read)

    def aggregate(self, symbol: str, **options: Unpack[o.Aggregate]) -> pa.Table:
        """Groups the rows of `read` by time bars, by columns, by both or by neither."""
        return self._ask("aggregate", [symbol], options, o.Aggregate)["table"]

    def read_many(self, **options: Unpack[o.Panel]) -> pa.Table:
        """Many symbols as one table, with a column that names each row's. It has all of a transaction or none."""
        return self._ask("readMany", [], options, o.Panel)["table"]

    def read_many_pandas(self, **options: Unpack[o.Panel]) -> pd.DataFrame:
        """As `read_many`, with the symbols' index as the frame's."""
        return _frame_in(self._ask("readMany", [], options, o.Panel))

    def scan_many(self, **options: Unpack[o.Panel]) -> pa.RecordBatchReader:
        return self._scan("scanMany", [], options, o.Panel)

    def aggregate_many(self, **options: Unpack[o.AggregateMany]) -> pa.Table:
        return self._ask("aggregateMany", [], options, o.AggregateMany)["table"]

    def read_batch(
        self, requests: Iterable[str | Mapping[str, object]], **shared: Unpack[o.Read]
    ) -> "list[pa.Table | FirnError]":
        """A request is a symbol, or a dict with `symbol` and options. One that fails has its error in its place."""
        return [each if isinstance(each, FirnError) else each["table"] for each in self._batch(requests, shared)]

    def read_batch_pandas(
        self, requests: Iterable[str | Mapping[str, object]], **shared: Unpack[o.Read]
    ) -> "list[pd.DataFrame | FirnError]":
        return [each if isinstance(each, FirnError) else _frame_in(each) for each in self._batch(requests, shared)]

    def sql(self, query: str, **options: Unpack[o.Sql]) -> pa.Table:
        """Runs one SELECT in DuckDB. Symbols are its tables, and `params` are never read as SQL."""
        return self._call("sql", [query], options, o.Sql)

    def diff(self, symbol: str, old: int | o.Moment, new: int | o.Moment, **options: Unpack[o.Changes]) -> Diff:
        """The rows that were added and removed between two versions."""
        return built(Diff, self._call("diff", [symbol, moment(old), moment(new)], options, o.Changes))

    def blame(self, symbol: str, **options: Unpack[o.Blame]) -> pa.Table:
        """A version's rows, each with the `version`, `committedAt`, `author` and `message` of its last change."""
        return self._call("blame", [symbol], options, o.Blame)

    def revisions(self, symbol: str, **options: Unpack[o.Revisions]) -> pa.Table:
        """Each value that the rows from `start` to `end` have had, with its version, times, author and message."""
        wanted = sent(options, o.Revisions)
        return call(self._on, "revisions", [symbol, wanted.pop("range", {})], wanted)

    def read_metadata(self, symbol: str, **which: Unpack[o.Which]) -> Json:
        return cast(Json, self._ask("readMetadata", [symbol], which, o.Which)["metadata"])

    def describe(self, symbol: str, **which: Unpack[o.Which]) -> Description:
        """A version's number, schema, range and size, without its rows."""
        found = self._ask("describe", [symbol], which, o.Which)
        if ends := cast(Reply | None, found["range"]):
            kind = cast(pa.Schema, found["schema"]).field(found["index"]).type
            found["range"] = (_index_value(ends["from"], kind), _index_value(ends["to"], kind))
        if rules := cast(Reply | None, found["rules"]):
            found["rules"] = {snake_case(name): value for name, value in rules.items()}
        return built(Description, found)

    def plan(self, symbol: str, **options: Unpack[o.Plan]) -> ReadPlan:
        """The Arrow files that are exactly a version, for other engines."""
        return built(ReadPlan, self._call("plan", [symbol], options, o.Plan))

    def has_symbol(self, symbol: str) -> bool:
        return bool(call(self._on, "hasSymbol", [symbol]))

    def list_symbols(self, **options: Unpack[o.ListSymbols]) -> list[str]:
        return cast(list[str], self._call("listSymbols", [], options, o.ListSymbols))

    def list_versions(self, symbol: str) -> list[VersionInfo]:
        """The live ones, newest first."""
        return built(list[VersionInfo], call(self._on, "listVersions", [symbol]))

    def _call(
        self, name: str, args: Sequence[object], options: Mapping[str, object], kind: type, *, changes: bool = False
    ) -> object:
        return call(self._on, name, args, sent(options, kind), changes=changes and not options.get("dry_run"))

    def _ask(
        self, name: str, args: Sequence[object], options: Mapping[str, object], kind: type, **own: object
    ) -> Reply:
        """`own` are options of the engine's that are no user's."""
        return cast(Reply, call(self._on, name, args, sent(options, kind) | own))

    def _with_levels(self, symbol: str, options: o.Read) -> Mapping[str, object]:
        """Every level of a frame's index comes along, as the symbol's index does."""
        if options.get("columns") is None:
            return options
        check_names(options, o.Read)
        columns = listed("columns", options["columns"])
        which = {name: value for name, value in options.items() if name in ("include_staged", *o.Which.__annotations__)}
        empty = self._ask("head", [symbol, 0], which, o.Read)
        levels = levels_of(notes_of(cast(pa.Table, empty["table"]).schema), cast(str | None, empty["index"]))
        return {**options, "columns": [*levels, *columns]}

    def _scan(self, name: str, args: list[str], options: Mapping[str, object], kind: type) -> pa.RecordBatchReader:
        tables = Stream(call(self._on, name, args, {**sent(options, kind), "reuse": True}))
        first: pa.Table = next(tables)

        def batches(table: pa.Table | None) -> Iterator[pa.RecordBatch]:
            while table is not None:
                yield from table.to_batches()
                table = next(tables, None)

        return pa.RecordBatchReader.from_batches(first.schema, batches(first))

    def _batch(self, requests: Iterable[str | Mapping[str, object]], shared: o.Read) -> list[Reply | FirnError]:
        common = {name: value for name, value in shared.items() if name != "on_progress"}
        wanted = []
        for request in listed("requests", requests):
            own = dict(request) if isinstance(request, Mapping) else {"symbol": request}
            if "symbol" not in own:
                raise invalid('A request of a batch is a symbol, or a dict that has "symbol".')
            wanted.append({"symbol": own.pop("symbol"), **sent(common | own, o.Read)})
        replies = self._call("readBatch", [wanted], {"on_progress": shared.get("on_progress")}, o.Long)
        return [cast(Reply | FirnError, each.get("reason") or each["value"]) for each in cast(list[Reply], replies)]


def _frame_in(reply: Reply) -> pd.DataFrame:
    return to_frame(reply["table"], cast(str | None, reply["index"]))


def _index_value(value: object, kind: pa.DataType) -> object:
    """The engine gives the coarser times as instants, and the finer ones as counts."""
    if pa.types.is_integer(kind):
        return value
    time = pd.Timestamp(value, unit=kind.unit, tz="UTC") if isinstance(value, int) else pd.to_datetime(value, utc=True)
    return time.date() if pa.types.is_date(kind) else time.tz_convert(kind.tz)

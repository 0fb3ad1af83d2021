"""One version's table: which segments a read needs, and their rows."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias, TypeVar, cast

import numpy as np

# It registers periods and intervals with pyarrow, which would otherwise read them as bare numbers.
import pandas.core.arrays.arrow.extension_types  # noqa: F401
import pyarrow as pa

from . import history
from .errors import FirnError, damaged, invalid
from .line import Line, side_by_side
from .records import Page, Version
from .segments import Placed, read_segment
from .times import ALL_KEYS, Bound, Time, extent, key_range

T = TypeVar("T")
Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"


@lru_cache(256)
def schema_of(message: bytes) -> pa.Schema:
    padded = message + bytes(-len(message) % 8)
    return pa.ipc.read_schema(pa.py_buffer(b"\xff" * 4 + len(padded).to_bytes(4, "little") + padded))


@dataclass(frozen=True)
class Part:
    """Some rows, by their index or else by position. Both ends of `keys` are included, and the end of `rows` is not."""

    keys: tuple[int, int] = ALL_KEYS
    rows: tuple[int, int] = (0, 2**63)


class StoredTable:
    def __init__(self, line: Line, symbol: str, version: Version) -> None:
        self.line, self.symbol, self.version = line, symbol, version
        key = line.key("index", symbol, version.index)
        self.page = line.require(Page, key)
        if not self.page.root:
            raise damaged(key, "is no root page")
        self.index = self.page.root.index
        self.metadata = cast(Json, json.loads(self.page.root.metadata))
        self.schema = schema_of(self.page.schemas[0])

    def project(self, columns: Sequence[str] | None) -> pa.Schema:
        """The index always comes along, and comes first."""
        if columns is None:
            return self.schema
        if isinstance(columns, str):
            raise invalid(f"columns must be a list of names, such as [{columns!r}].")
        names = dict.fromkeys([*([] if self.index is None else [self.index]), *map(str, columns)])
        for name in names.keys() - self.schema.names:
            raise FirnError("E_SCHEMA", f"{self.symbol!r} has no column {name!r}. It has {self.schema.names[:50]}.")
        return pa.schema([self.schema.field(name) for name in names], self.schema.metadata)

    def orders(self, schema: pa.Schema) -> dict[str, pa.Array]:
        """The categories of each ordered column, as the last row has them."""
        ordered = pa.schema(field for field in schema if getattr(field.type, "ordered", False))
        rows = self.version.rows
        last = self.read(ordered, Part(rows=(rows - 1, rows))) if ordered and rows else pa.table({})
        found = {name: last[name].chunk(0).dictionary for name in last.column_names}
        return {name: categories for name, categories in found.items() if len(categories) > 0}

    def between(self, start: Bound | None, end: Bound | None, rows: range | None = None) -> Part:
        if rows is not None:
            if not isinstance(rows, range) or rows.step != 1 or rows.start < 0 or (start, end) != (None, None):
                raise invalid("rows takes positions such as range(0, 1000), and goes without start and end.")
            return Part(rows=(rows.start, rows.stop) if rows else (0, 0))
        if start is None and end is None:
            return Part()
        if self.index is None:
            raise invalid(f"{self.symbol!r} has no index, so start and end have nothing to select by.")
        return Part(key_range(self.schema.field(self.index).type, start, end))

    def segments(self, schema: pa.Schema, part: Part) -> list[Placed]:
        return list(self._below(self.page, self.version.index, 0, schema.names, part))

    def _below(self, page: Page, name: str, row: int, names: list[str | None], part: Part) -> Iterator[Placed]:
        """`names` are those that the wanted columns have in this page."""
        mappings = {at: each.mapping for each in page.mappings or [] for at in each.children}
        for at, child in enumerate(page.children):
            first_row, row = row, row + child.rows
            if max(child.first, part.keys[0]) > min(child.last, part.keys[1]):
                continue
            if row <= part.rows[0] or first_row >= part.rows[1]:
                continue
            pairs = mappings.get(at, [])
            earlier: dict[str | None, str | None] = {pair.from_: None for pair in pairs}
            earlier.update({pair.to: pair.from_ for pair in pairs if pair.to is not None})
            own = [earlier.get(each, each) for each in names]
            # All that lies below an inherited page is inherited too.
            file = f"^{child.name}" if name[0] == "^" else child.name
            if child.segment:
                stored = {
                    each: position for position, each in enumerate(schema_of(page.schemas[child.segment.schema]).names)
                }
                key, positions = self.line.key("data", self.symbol, file), [stored.get(each) for each in own]
                yield Placed(key, child, child.segment, first_row, len(stored), positions)
            else:
                below = self.line.require(Page, self.line.key("index", self.symbol, file))
                yield from self._below(below, file, first_row, own, part)

    def read(self, schema: pa.Schema, part: Part) -> pa.Table:
        def rows_of(placed: Placed) -> pa.Table:
            table = read_segment(self.line, placed, schema)
            low, high = max(placed.child.first, part.keys[0]), min(placed.child.last, part.keys[1])
            if (low, high) == (placed.child.first, placed.child.last):
                start = max(part.rows[0] - placed.first_row, 0)
                return table.slice(start, min(part.rows[1] - placed.first_row, placed.child.rows) - start)
            column = table[self.index].chunk(0)
            keys = (
                column if pa.types.is_integer(column.type) else column.view(f"int{column.type.bit_width}")
            ).to_numpy()
            start, end = (
                np.searchsorted(keys, keys.dtype.type(low)),
                np.searchsorted(keys, keys.dtype.type(high), "right"),
            )
            return table.slice(start, end - start)

        tables = side_by_side(rows_of, self.segments(schema, part))
        return (
            pa.concat_tables(tables)
            if tables
            else pa.table([pa.nulls(0, kind) for kind in schema.types], schema=schema)
        )


@dataclass(frozen=True)
class Question:
    """Which version of which symbol is meant."""

    line: Line
    symbol: str
    as_of: int | Time | None = None
    known_at: Time | None = None
    snapshot: str | None = None

    def answer(self, use: Callable[[StoredTable], T]) -> T:
        """Runs `use` on that version, and again if its files are replaced meanwhile."""
        line, symbol, snapshot = self.line, self.symbol, self.snapshot
        if sum(each is not None for each in (self.as_of, self.known_at, snapshot)) > 1:
            raise invalid("Give only one of as_of, known_at and snapshot.")
        if snapshot is not None:
            return history.restarting(
                line, lambda: self._pin(snapshot), lambda pin: use(StoredTable(line, symbol, pin))
            )
        return history.restarting(
            line, lambda: history.load(line, symbol), lambda log: use(StoredTable(line, symbol, self._find(log)))
        )

    def _pin(self, snapshot: str) -> Version:
        pin = self.line.pinned(snapshot).get(self.symbol)
        if not pin:
            raise FirnError("E_NO_SUCH_SYMBOL", f"The snapshot {snapshot!r} does not have {self.symbol!r}.")
        return pin

    def _find(self, log: history.History) -> Version:
        if isinstance(self.as_of, int | np.integer):
            return log.numbered(int(self.as_of))
        time = self.known_at if self.as_of is None else self.as_of
        return log.latest() if time is None else log.at(extent(time)[1] // 10**6, is_known=self.as_of is None)

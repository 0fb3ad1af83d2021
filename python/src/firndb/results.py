"""What the calls give. Each class has the fields of the TypeScript type of its name, in snake case."""

import html
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import datetime
from functools import cache
from typing import Literal, TypedDict, TypeVar, cast, get_args, get_origin, get_type_hints

import pandas as pd
import pyarrow as pa

from .client.wire import Json

T = TypeVar("T")


@cache
def camel_case(name: str) -> str:
    return re.sub("_([a-z]|$)", lambda letter: letter[1].upper(), name)


def html_table(rows: Iterable[Iterable[object]], header: Iterable[object] = ()) -> str:
    def row_of(cells: Iterable[object], tag: str) -> str:
        style = "text-align: left; white-space: pre-wrap"
        return f"<tr>{''.join(f'<{tag} style={style!r}>{html.escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    return f"<table>{row_of(header, 'th')}{''.join(row_of(cells, 'td') for cells in rows)}</table>"


def _shown(value: object) -> object:
    if isinstance(value, pa.Schema):
        return "\n".join(f"{each.name}: {each.type}" for each in value)
    if isinstance(value, pa.Table):
        return value.to_string(show_metadata=False, preview_cols=20)
    return "\n".join(map(str, value[:50])) + "\n…" * (len(value) > 50) if isinstance(value, list) else value


@dataclass(frozen=True)
class Result:
    def _repr_html_(self) -> str:
        rows = [(each.name, _shown(getattr(self, each.name))) for each in fields(self)]
        return html_table(rows, [type(self).__name__, ""])


class Listing(list[T]):
    """A list, which a notebook shows as a table."""

    def to_pandas(self) -> pd.DataFrame:
        return pd.DataFrame([vars(each) if isinstance(each, Result) else {"error": each} for each in self])

    def _repr_html_(self) -> str | None:
        if not self or not all(isinstance(each, Result) for each in self):
            return None
        rows = [map(_shown, vars(each).values()) for each in self[:100]]
        more = [[f"… and {len(self) - 100:,} more"]] if len(self) > 100 else []
        return html_table([*rows, *more], vars(self[0]))


@cache
def _fields_of(kind: type) -> list[tuple[str, str, object]]:
    hints = get_type_hints(kind, localns={"Json": object})
    return [(name, camel_case(name), hint) for name, hint in hints.items()]


def built(kind: type[T], value: object) -> T:
    """A field that the engine has left out is None, or an empty list."""
    inner = [each for each in get_args(kind) if is_dataclass(each)]
    if get_origin(kind) is list:
        items = cast(list[object], value or [])
        return cast(T, Listing(built(cast(type, inner[0]), each) for each in items) if inner else items)
    if value is None or not (is_dataclass(kind) or inner):
        return cast(T, value)
    made, parts = cast(type[T], inner[0] if inner else kind), cast(dict[str, object], value)
    return made(**{name: built(cast(type, hint), parts.get(key)) for name, key, hint in _fields_of(cast(type, made))})


@dataclass(frozen=True)
class Progress(Result):
    rows: int
    bytes: int
    total_rows: int | None
    total_bytes: int | None
    symbols: int | None
    total_symbols: int | None

    def __str__(self) -> str:
        counts = [(self.symbols, self.total_symbols, "symbols"), (self.rows, self.total_rows, "rows")]
        parts = [
            f"{done or 0:,}{f' of {total:,}' if total else ''} {unit}" for done, total, unit in counts if done or total
        ]
        return ", ".join([*parts, f"{self.bytes / 1e6:,.1f} MB"])


@dataclass(frozen=True)
class Commit(Result):
    symbol: str
    version: int
    #: Of the whole version.
    rows: int
    #: False if nothing changed, as when `once` skips a repeat.
    applied: bool
    committed_at: datetime | None = field(default=None, repr=False, compare=False)
    rows_added: int = field(default=0, repr=False, compare=False)
    rows_removed: int = field(default=0, repr=False, compare=False)


@dataclass(frozen=True)
class Published(Result):
    applied: bool
    commits: list[Commit]
    deleted: list[str]
    committed_at: datetime | None


@dataclass(frozen=True)
class TransactionResult(Result):
    #: What the function has returned.
    value: object
    applied: bool
    commits: list[Commit]
    committed_at: datetime | None


@dataclass(frozen=True)
class MergedCommit(Result):
    author: str | None
    message: str | None


@dataclass(frozen=True)
class VersionInfo(Result):
    version: int
    committed_at: datetime
    known_at: datetime
    operation: str
    rows: int
    message: str | None
    author: str | None
    #: The branch's commits that a merge has brought.
    merged: list[MergedCommit]


class Rules(TypedDict, total=False):
    """What every row must keep. It is a plain dict, so what `describe` gives can be changed and passed on."""

    #: Together with the index, these columns identify a row. `[]` is the index alone.
    key: Sequence[Hashable]
    not_null: Sequence[Hashable]
    #: A name, and a filter's text that no row may make false.
    checks: Mapping[str, str]


@dataclass(frozen=True)
class Description(VersionInfo):
    symbol: str
    schema: pa.Schema = field(repr=False)
    index: str | None
    rules: Rules | None
    #: The first and the last value of the index.
    range: tuple[object, object] | None
    segments: int
    bytes: int

    @property
    def columns(self) -> list[str]:
        return list(self.schema.names)


@dataclass(frozen=True)
class WatchEvent(Result):
    kind: Literal["version", "delete"]
    symbol: str
    sequence: int
    part: int | None
    transaction: str | None
    committed_at: datetime
    author: str | None
    message: str | None
    #: These are for the kind "version".
    version: int | None
    known_at: datetime | None
    operation: str | None
    rows: int | None
    merged: list[MergedCommit]
    deleted: list[int]
    #: These are for the kind "delete".
    versions: list[int]
    through: int | None
    latest: int | None
    rows_erased: int | None


@dataclass(frozen=True)
class ColumnShape(Result):
    name: str
    type: str


@dataclass(frozen=True)
class ColumnDifference(Result):
    from_: ColumnShape | None
    to: ColumnShape | None


@dataclass(frozen=True)
class Diff(Result):
    symbol: str
    from_: int
    to: int
    added: pa.Table
    removed: pa.Table
    key: list[str] | None
    columns: list[ColumnDifference]


@dataclass(frozen=True)
class Difference(Result):
    symbol: str
    change: Literal["added", "changed", "removed"]


@dataclass(frozen=True)
class PlannedSegment(Result):
    key: str
    url: str | None
    rows: int
    bytes: int
    columns: dict[str, str | None] | None


@dataclass(frozen=True)
class ReadPlan(Result):
    symbol: str
    version: int
    schema: pa.Schema
    index: str | None
    segments: list[PlannedSegment]


@dataclass(frozen=True)
class LogChange(Result):
    symbol: str
    operation: str
    version: int | None
    rows_erased: int | None
    author: str | None
    message: str | None


@dataclass(frozen=True)
class LogEntry(Result):
    committed_at: datetime
    author: str | None
    message: str | None
    transaction: str | None
    changes: list[LogChange]


@dataclass(frozen=True)
class SnapshotInfo(Result):
    name: str
    created_at: datetime
    metadata: Json


@dataclass(frozen=True)
class BranchInfo(Result):
    name: str
    created_at: datetime


@dataclass(frozen=True)
class LibraryOptions(Result):
    encoding: str
    compression: str
    dynamic_schema: bool
    dedup: bool
    rows_per_segment: int


@dataclass(frozen=True)
class Pruned(Result):
    symbol: str
    versions: list[int]
    kept: int


@dataclass(frozen=True)
class PruneResult(Result):
    dry_run: bool
    pruned: list[Pruned]


@dataclass(frozen=True)
class CopyLibraryResult(Result):
    symbols: list[str]
    snapshots: list[str]
    deleted: list[str]
    versions: int
    bytes: int


@dataclass(frozen=True)
class EraseResult(Result):
    rows: int
    versions: list[int]
    snapshots: list[str]

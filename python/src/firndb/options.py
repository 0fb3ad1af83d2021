"""The keyword arguments of the calls. An option that is None counts as left out, except for `metadata`."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

import pyarrow as pa

from .filters import Expression, Filter
from .results import Progress, Rules, WatchEvent
from .times import Bound, Time

#: A time, {"known_at": time} or {"snapshot": name}.
Moment: TypeAlias = Time | Mapping[str, Time]
#: A column's name; False for no index; None for the frame's own, or else the symbol's.
Index: TypeAlias = Hashable | Literal[False] | None
Encoding: TypeAlias = Literal["packed", "plain"]


class Long(TypedDict, total=False):
    #: True shows a line on standard error.
    on_progress: Callable[[Progress], object] | bool | None


class Cache(TypedDict, total=False):
    dir: str | os.PathLike[str] | None
    max_bytes: int | None


class Open(TypedDict, total=False):
    author: str | None
    read_only: bool
    cache: Cache | None
    concurrency: int | None
    threads: int | None


class LibrarySettings(TypedDict, total=False):
    encoding: Encoding | None
    compression: Literal["lz4", "zstd", "none"] | None
    dynamic_schema: bool
    dedup: bool
    rows_per_segment: int | None


class Which(TypedDict, total=False):
    """At most one of these chooses a version. Without any, it is the latest."""

    as_of: int | Moment | None
    known_at: Time | None
    snapshot: str | None


class Between(TypedDict, total=False):
    """Values of the index. `start` and `end` are included, and `before` is not."""

    start: Bound | None
    end: Bound | None
    before: Bound | None


class Columns(TypedDict, total=False):
    columns: Iterable[Hashable] | None


class Where(TypedDict, total=False):
    where: Filter | str | None


class Subset(Which, Between, Columns, Where, total=False):
    pass


class Rows(Subset, Long, total=False):
    compute: Mapping[str, Expression] | None
    #: Positions among the rows that the other options select. Those of a slice may count from the end.
    rows: "range | slice[int | None, int | None, None] | None"


class Read(Rows, total=False):
    include_staged: bool


class Symbols(TypedDict, total=False):
    symbols: Iterable[str] | None
    prefix: str | None


class PanelChoice(Symbols, total=False):
    symbol_column: str | None
    missing: Literal["fail", "skip"] | None


class Panel(Rows, PanelChoice, total=False):
    pass


class Grouping(TypedDict, total=False):
    #: As in {"close": ("price", "last")}.
    values: Mapping[str, Sequence[object]]
    by: Iterable[Hashable] | None
    every: str | None
    time_zone: str | None
    offset: str | None
    label: Literal["start", "end"] | None
    closed: Literal["start", "end"] | None
    empty: Literal["skip", "keep", "previous"] | None


class Aggregate(Read, Grouping, total=False):
    pass


class AggregateMany(Panel, Grouping, total=False):
    pass


class SqlTable(Which, Between, Where, PanelChoice, total=False):
    symbol: str


class Sql(Which, Long, total=False):
    #: A list for `?` or `$1`, or a dict for `$name`.
    params: Sequence[object] | Mapping[str, object] | None
    tables: Mapping[str, SqlTable] | None


class Changes(Between, Columns, Long, total=False):
    pass


class Revisions(Changes, Where, total=False):
    removed: bool


class Blame(Subset, Long, total=False):
    pass


class Plan(Which, total=False):
    packed: bool
    mapped: bool


class ListSymbols(Which, total=False):
    prefix: str | None
    deleted: bool


class Log(TypedDict, total=False):
    since: Time | None
    until: Time | None
    prefix: str | None
    author: str | None
    limit: int | None


class Watch(TypedDict, total=False):
    after: int | WatchEvent | None
    interval_ms: float | None


class WatchMany(Symbols, total=False):
    after: Mapping[str, int | WatchEvent] | None
    interval_ms: float | None


class Message(Long, total=False):
    message: str | None


class Known(Message, total=False):
    known_at: Time | None


class Once(Known, total=False):
    #: A writer and its number, such as ("eod", 20240102).
    once: tuple[str, int] | None


class Conditions(Once, total=False):
    #: The version that must be the latest, or False if the symbol must have none.
    if_version: int | Literal[False] | None
    prune_previous: bool


class Commit(Conditions, total=False):
    metadata: object


class Input(TypedDict, total=False):
    index: Index
    schema: pa.Schema | None
    sort: bool


class Write(Commit, Input, total=False):
    #: Those of a write replace the symbol's, and `{}` drops them. Any other call adds to them.
    rules: Rules | None


class Update(Write, Between, total=False):
    create: bool


class Upsert(Write, total=False):
    on: Iterable[Hashable] | None
    partial: bool
    delete_missing: bool
    create: bool


class DeleteRange(Commit, Between, total=False):
    pass


class Restore(Commit, total=False):
    snapshot: str | None


class Stage(Input, Long, total=False):
    job: str | None


class Finalize(Commit, total=False):
    mode: Literal["append", "write"] | None
    sort: bool
    ids: Iterable[str] | None


class Staged(TypedDict, total=False):
    job: str | None
    ids: Iterable[str] | None


class Transaction(Once, total=False):
    retries: int | None


class Writer(TypedDict, total=False):
    index: Index
    schema: pa.Schema | None
    flush_ms: float | None
    max_bytes: int | None
    late: Literal["fail", "merge"] | None
    message: str | None


class DryRun(TypedDict, total=False):
    dry_run: bool


class Retention(TypedDict, total=False):
    keep_ms: float | None
    keep_versions: int | None


class Prune(Message, Symbols, Retention, DryRun, total=False):
    pass


class RestoreAll(Known, Symbols, DryRun, total=False):
    snapshot: str | None


class Revert(Known, DryRun, total=False):
    #: In place of a symbol and a version, the id that `log` gives.
    transaction: str | None


class Erase(Message, DryRun, total=False):
    pass


class Merge(Known, DryRun, total=False):
    on_conflict: Literal["fail", "branch", "main"] | None


class CopySymbol(Which, Message, total=False):
    history: bool


class Snapshot(Which, Symbols, total=False):
    metadata: object
    versions: Mapping[str, int] | None


class EachSymbol(Symbols, Long, total=False):
    pass


class CopyLibrary(EachSymbol, total=False):
    history: bool


class Compact(EachSymbol, DryRun, total=False):
    encoding: Encoding | None


class Sweep(DryRun, Long, total=False):
    grace_ms: float | None
    full: bool


class Export(Which, EachSymbol, total=False):
    nanoseconds: Literal["exact", "truncate", "integer"] | None
    grace_ms: float | None


class Verify(EachSymbol, total=False):
    deep: bool


class Repair(DryRun, Long, total=False):
    times: bool


class Audit(Long, total=False):
    witness: str
    symbols: Iterable[str] | None


class Maintain(Sweep, Retention, total=False):
    application: str | None
    library: str | None
    all_applications: bool
    concurrency: int | None

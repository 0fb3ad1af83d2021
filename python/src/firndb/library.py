from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

import pandas as pd
import pyarrow as pa

from . import command, frames, history
from .command import Commit, CommitOptions, Flags
from .errors import FirnError, invalid
from .intake import Data, Index, Shape, to_table
from .line import Line
from .table import Json, Question, StoredTable
from .times import Bound, Time, as_text

if TYPE_CHECKING:
    import dask.dataframe as dd


@dataclass(frozen=True)
class VersionInfo:
    version: int
    committed_at: datetime
    known_at: datetime
    operation: str
    rows: int
    message: str | None
    author: str | None


class Which(TypedDict, total=False):
    """At most one of these chooses a version. Without any, it is the latest."""

    as_of: int | Time | None
    known_at: Time | None
    snapshot: str | None


class Library:
    """A library, or a branch of one. `Store.library` opens it."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self.name = line.library

    def __repr__(self) -> str:
        return f"<firndb.Library {self.name!r}{f', branch {self._line.branch!r}' if self._line.branch else ''}>"

    def branch(self, name: str) -> "Library":
        return Library(self._line.on_branch(name))

    def list_symbols(self, *, snapshot: str | None = None) -> list[str]:
        line = self._line
        if snapshot is not None:
            return sorted(line.pinned(snapshot))
        states = line.states("ref", lambda symbol: history.load(line, symbol).ref.latest is not None)
        return sorted(name for name, is_live in (dict.fromkeys(line.pins, True) | states).items() if is_live)

    def list_snapshots(self) -> list[str]:
        states = self._line.states("snapshot", lambda name: self._line.snapshot(name) is not None)
        return sorted(name for name, is_complete in states.items() if is_complete)

    def list_versions(self, symbol: str) -> list[VersionInfo]:
        """The live ones, newest first."""
        found = history.restarting(self._line, lambda: history.load(self._line, symbol), lambda log: log.versions)
        return [
            VersionInfo(
                v.version, _time(v.committed_at_ms), _time(v.known_at_ms), v.operation, v.rows, v.message, v.author
            )
            for v in reversed(found.values())
        ]

    def read_metadata(self, symbol: str, **which: Unpack[Which]) -> Json:
        return self._ask(symbol, which).answer(lambda table: table.metadata)

    def read(
        self,
        symbol: str,
        *,
        columns: Sequence[str] | None = None,
        start: Bound | None = None,
        end: Bound | None = None,
        rows: range | None = None,
        **which: Unpack[Which],
    ) -> pa.Table:
        """The rows whose index lies from `start` to `end`, both included, or else those at the positions in `rows`."""
        return self._ask(symbol, which).answer(
            lambda table: table.read(table.project(columns), table.between(start, end, rows))
        )

    def read_pandas(
        self,
        symbol: str,
        *,
        columns: Sequence[str] | None = None,
        start: Bound | None = None,
        end: Bound | None = None,
        **which: Unpack[Which],
    ) -> pd.DataFrame:
        """As `read`, with the symbol's index as the frame's."""

        def frame_of(table: StoredTable) -> pd.DataFrame:
            levels = frames.index_columns(table.schema)
            if table.index is not None and table.index not in levels:
                levels = [table.index]
            rows = table.read(table.project([*levels, *table.project(columns).names]), table.between(start, end))
            return frames.to_frame(rows, levels, [name for name in rows.column_names if rows[name].null_count])

        return self._ask(symbol, which).answer(frame_of)

    def to_dask(
        self,
        symbol: str,
        *,
        columns: Sequence[str] | None = None,
        start: Bound | None = None,
        end: Bound | None = None,
        partition_rows: int = 1_000_000,
        **which: Unpack[Which],
    ) -> "dd.DataFrame":
        """As `read_pandas`, in partitions of whole segments. The version is chosen now, and the rows are read later."""
        from .partitions import to_dask

        question = self._ask(symbol, which)
        return question.answer(
            lambda table: to_dask(question, table, columns, table.between(start, end), partition_rows)
        )

    def write(
        self, symbol: str, data: Data, *, index: Index = None, sort: bool = False, **options: Unpack[CommitOptions]
    ) -> Commit:
        """Makes a version that holds exactly these rows."""
        return self._load("write", symbol, data, index, {"sort": sort}, options)

    def append(
        self, symbol: str, data: Data, *, index: Index = None, sort: bool = False, **options: Unpack[CommitOptions]
    ) -> Commit:
        """Adds rows at the end. It makes the symbol if that is missing."""
        return self._load("append", symbol, data, index, {"sort": sort}, options)

    def update(
        self,
        symbol: str,
        data: Data,
        *,
        index: Index = None,
        sort: bool = False,
        start: Bound | None = None,
        end: Bound | None = None,
        create: bool = False,
        **options: Unpack[CommitOptions],
    ) -> Commit:
        """Replaces the rows from `start` to `end`, which by default are the data's first and last index values."""
        bounds = {flag: as_text(bound) for flag, bound in [("from", start), ("to", end)] if bound is not None}
        return self._load("update", symbol, data, index, {"sort": sort, "create": create, **bounds}, options)

    def upsert(
        self,
        symbol: str,
        data: Data,
        *,
        index: Index = None,
        sort: bool = False,
        on: Sequence[str] = (),
        partial: bool = False,
        create: bool = False,
        **options: Unpack[CommitOptions],
    ) -> Commit:
        """Replaces the rows that have the same index and the same values of `on`, and inserts the others."""
        names = [on] if isinstance(on, str) else on
        if any("," in name for name in names):
            raise invalid("The `firn` command cannot take a column with a comma in its name for `on`.")
        flags: Flags = {"sort": sort, "on": ",".join(names) or None, "partial": partial, "create": create}
        return self._load("upsert", symbol, data, index, flags, options)

    def write_dask(
        self,
        symbol: str,
        frame: "dd.DataFrame",
        *,
        mode: Literal["write", "append"] = "write",
        index: str | None = None,
        sort: bool = False,
        **options: Unpack[CommitOptions],
    ) -> Commit:
        """Makes one version of all the partitions, which the workers store side by side."""
        from .partitions import write_dask

        if mode not in ("write", "append"):
            raise invalid(f'mode must be "write" or "append", but it is {mode!r}.')
        stored = self._shape(symbol) if mode == "append" else None
        return write_dask(
            self._line, symbol, frame, index, stored, {"mode": mode, "sort": sort, **command.commit_flags(options)}
        )

    def _ask(self, symbol: str, which: Which) -> Question:
        for name in which.keys() - Which.__annotations__.keys():
            raise invalid(f"There is no option {name!r}. A version is chosen by as_of, known_at or snapshot.")
        return Question(self._line, symbol, **which)

    def _shape(self, symbol: str) -> Shape | None:
        try:
            return Question(self._line, symbol).answer(
                lambda table: Shape(table.schema, table.index, table.orders(table.schema))
            )
        except FirnError as error:
            if error.code != "E_NO_SUCH_SYMBOL":
                raise
            return None

    def _load(self, verb: str, symbol: str, data: Data, index: Index, flags: Flags, options: CommitOptions) -> Commit:
        # The command would make a deleted library again.
        self._line.confirm()
        table, index = to_table(data, index, None if verb == "write" else self._shape(symbol))
        chosen = {"index": index, "no-index": index is False and verb == "write"}
        return command.commit_in(
            command.run(self._line, verb, [symbol], {**chosen, **flags, **command.commit_flags(options)}, table)
        )


def _time(ms: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=ms)

"""A version as a Dask frame, and a Dask frame as a version."""

import uuid
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from dask.dataframe.utils import clear_known_categories

from . import command, frames
from .errors import FirnError, MissingObjectError, invalid
from .intake import Shape, has_row_numbers, to_table
from .line import Line
from .records import Version
from .segments import Placed
from .table import Part, Question, StoredTable


@dataclass(frozen=True)
class Reader:
    """What every task of one frame shares."""

    question: Question
    version: Version
    nullable: set[str]
    orders: dict[str, pa.Array]

    def read(self, part: Part, columns: list[str]) -> pd.DataFrame:
        def frame_of(table: StoredTable) -> pd.DataFrame:
            return self.frame_of(table, part, columns)

        try:
            return frame_of(StoredTable(self.question.line, self.question.symbol, self.version))
        except MissingObjectError:
            # A compaction may have given the version other files.
            return self.question.answer(lambda table: frame_of(self._same(table)))

    def _same(self, table: StoredTable) -> StoredTable:
        if table.version.version != self.version.version:
            raise FirnError("E_NO_SUCH_VERSION", f"The snapshot no longer pins version {self.version.version}.")
        return table

    def frame_of(self, table: StoredTable, part: Part, names: list[str]) -> pd.DataFrame:
        rows = table.read(table.project(names), part)
        # Dask would turn every column of Python objects into text.
        frame = frames.to_frame(rows, [] if table.index is None else [table.index], self.nullable, has_objects=False)
        frame.columns = [name for name in rows.column_names if name != table.index]
        for name in self.orders.keys() & set(frame.columns):
            order = self.orders[name].to_pandas()
            if len(frame) > 0 and frame[name].cat.categories.tolist() not in ([], order.tolist()):
                raise FirnError(
                    "E_SCHEMA", f"The ordered column {name!r} does not have the same categories throughout."
                )
            frame[name] = frame[name].cat.set_categories(order)
        return (
            frame
            if table.index is not None
            else frame.reindex(range(part.rows[1] - part.rows[0])).set_axis(range(*part.rows))
        )


def _read(part: Part, reader: Reader, columns: list[str]) -> pd.DataFrame:
    """Dask passes the `columns` that a query uses. If they had a default, it would leave out an empty list."""
    return reader.read(part, columns)


def to_dask(
    question: Question, table: StoredTable, columns: Sequence[str] | None, whole: Part, rows: int
) -> dd.DataFrame:
    if not isinstance(rows, int) or rows < 1:
        raise invalid(f"partition_rows must be a whole number above 0, but it is {rows!r}.")
    schema = table.project(columns)
    segments = table.segments(schema, whole)
    nullable = {name for at, name in enumerate(schema.names) if any(_has_nulls(each, at) for each in segments)}
    fixed = question if question.snapshot is not None else Question(table.line, table.symbol, table.version.version)
    reader = Reader(fixed, table.version, nullable, table.orders(schema))
    empty = reader.frame_of(table, Part(rows=(0, 0)), schema.names)
    if not segments:
        return dd.from_pandas(empty, npartitions=1)
    firsts = segments[:1]
    for segment in segments:
        if segment.first_row - firsts[-1].first_row >= rows:
            firsts.append(segment)
    if table.index is None:
        starts = [each.first_row for each in firsts]
        parts = [Part(rows=ends) for ends in pairwise([*starts, table.version.rows])]
        divisions = [*starts, table.version.rows - 1]
    else:
        # Dask wants all the rows of one index value in one partition, so a task may also read a neighbouring segment.
        starts = sorted({max(each.child.first, whole.keys[0]) for each in firsts})
        last = min(segments[-1].child.last, whole.keys[1])
        parts = [replace(whole, keys=(low, high - 1)) for low, high in pairwise([*starts, last + 1])]
        divisions = _labels([*starts, last], schema.field(table.index))
    unordered = [name for name, kind in empty.dtypes.items() if kind == "category" and name not in reader.orders]
    meta = clear_known_categories(empty, unordered)
    return dd.from_map(_read, parts, reader=reader, meta=meta, divisions=tuple(divisions), enforce_metadata=False)


def _has_nulls(placed: Placed, column: int) -> bool:
    position = placed.positions[column]
    return position is None or placed.segment.nulls[position] > 0


def _labels(keys: list[int], field: pa.Field) -> list[int]:
    return list(pd.Index(pa.array(keys, field.type).to_pandas(date_as_object=False)))


def write_dask(
    line: Line,
    symbol: str,
    frame: dd.DataFrame,
    index: str | None,
    stored: Shape | None,
    flags: command.Flags,
) -> command.Commit:
    """A task that runs twice stages its rows twice, but only the id that Dask hands back is finalized."""
    line.confirm()
    job = uuid.uuid4().hex

    # Numbers that start again in each partition, or that only count the rows, are no index.
    is_counted = has_row_numbers(frame._meta) and (
        not frame.known_divisions or isinstance(frame._meta.index, pd.RangeIndex)
    )

    def stage(partition: pd.DataFrame) -> str:
        rows = partition.reset_index(drop=True) if is_counted else partition
        table, chosen = to_table(rows, index, stored, is_whole=False)
        staging = {"index": chosen, "sort": flags["sort"], "job": job}
        return str(command.run(line, "stage", [symbol], staging, table)["id"])

    try:
        ids = dask.compute(*map(dask.delayed(stage, pure=False), frame.to_delayed()))
        return command.commit_in(command.run(line, "finalize", [symbol], {**flags, "ids": ",".join(ids)}))
    finally:
        try:
            command.run(line, "rm", [symbol], {"staged": True, "job": job})
        except FirnError as error:
            warnings.warn(f"Chunks of the job {job} may still be staged: {error}", stacklevel=3)

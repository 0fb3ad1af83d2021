"""A version as a Dask frame, and a Dask frame as a version."""

import uuid
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import cast

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from dask.dataframe.utils import clear_known_categories, has_known_categories

from .client.request import call, warn
from .client.targets import Address
from .client.wire import Tagged
from .errors import FirnError, invalid, misfit
from .frames.columns import to_array
from .frames.fit import Shape, fitted
from .frames.from_arrow import assembled, is_text, to_index, to_series
from .frames.labels import name_of
from .frames.notes import notes_of
from .frames.to_arrow import converted, has_row_numbers
from .loads import ask_shape, orders_of
from .parts import Version, grouped


@dataclass(frozen=True)
class Part:
    """From `first` up to `end`, which is left out. They are values of the index, or else positions."""

    first: int
    end: int


@dataclass(frozen=True)
class Reader:
    """What every task of one frame shares."""

    version: Version
    nullable: list[str]
    orders: dict[str, pa.Array]
    #: Dask would otherwise name its tasks by a pickle, which a store in memory has not.
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __dask_tokenize__(self) -> str:
        return self.token

    def read(self, part: Part, columns: list[str]) -> pd.DataFrame:
        version = self.version
        if version.index is not None:
            first, last = (Tagged("integer", text=str(key)) for key in (part.first, part.end - 1))
            return self.frame_of(version.read(columns, {"range": {"from": first, "to": last}}))
        # A table without columns has no length.
        rows = version.read(columns or version.schema.names[:1], version.between(part.first, part.end))
        return self.frame_of(rows)[columns].set_axis(range(part.first, part.first + len(rows)))

    def frame_of(self, rows: pa.Table) -> pd.DataFrame:
        notes, index = notes_of(rows.schema), self.version.index
        columns = {name: self._series(name, rows[name], notes[name].dtype) for name in rows.column_names}
        levels = [] if index is None else [to_index(columns.pop(index), notes[index].label)]
        return assembled(list(columns.values()), levels, len(rows)).set_axis(list(columns), axis=1)

    def _series(self, name: str, column: pa.ChunkedArray, dtype: str | None) -> pd.Series:
        """Dask would turn every column of Python objects into text."""
        kind = column.type
        has_dtype = pa.types.is_primitive(kind) and not (pa.types.is_time(kind) or pa.types.is_null(kind))
        if is_text(kind):
            dtype = "string[pyarrow]"
        elif has_dtype or pa.types.is_dictionary(kind) or isinstance(kind, pa.BaseExtensionType):
            dtype = None if dtype == "object" else dtype
        elif not (pa.types.is_null(kind) and dtype):
            dtype = "arrow"
        series = to_series(column, dtype, name in self.nullable)
        if name not in self.orders:
            return series
        order = self.orders[name].to_pandas()
        if len(series) > 0 and series.cat.categories.tolist() not in ([], order.tolist()):
            raise misfit(f"The ordered column {name!r} does not have the same categories throughout.")
        return series.cat.set_categories(order)


def _read(part: Part, reader: Reader, columns: list[str]) -> pd.DataFrame:
    """Dask passes the `columns` that a query uses. If they had a default, it would leave out an empty list."""
    return reader.read(part, columns)


def to_dask(version: Version, rows: int) -> dd.DataFrame:
    if not isinstance(rows, int) or rows < 1:
        raise invalid(f"partition_rows must be a whole number above 0, but it is {rows!r}.")
    segments, nullable = version.layout()
    orders = orders_of(version.address, version.symbol, version.schema, {"asOf": version.options["asOf"]})
    reader = Reader(version, nullable, orders)
    empty = reader.frame_of(version.schema.empty_table())
    if not segments:
        return dd.from_pandas(empty, npartitions=1)
    firsts, last = grouped(segments, rows), segments[-1]
    if version.index is None:
        starts, end = [each.first_row for each in firsts], last.first_row + last.rows
        divisions: list[int] = [*starts, end - 1]
    else:
        # Dask wants all the rows of one index value in one partition, so a task may also read a neighbouring segment.
        starts, end = sorted({each.first for each in firsts}), last.last + 1
        keys = pa.array([*starts, last.last], version.schema.field(version.index).type)
        divisions = list(pd.Index(keys.to_pandas(date_as_object=False)))
    parts = [Part(*ends) for ends in pairwise([*starts, end])]
    unordered = [name for name, kind in empty.dtypes.items() if kind == "category" and name not in orders]
    meta = clear_known_categories(empty, unordered)
    return dd.from_map(_read, parts, reader=reader, meta=meta, divisions=tuple(divisions), enforce_metadata=False)


def _declared(meta: pd.DataFrame) -> Shape:
    """A partition's types may differ from the frame's, as when only one has a gap in its integers."""
    fields: list[pa.Field] = []
    orders: dict[str, pa.Array] = {}
    for label, values in meta.items():
        dtype, name = values.dtype, name_of(label)
        is_ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered and has_known_categories(values)
        if is_ordered or dtype.kind in "iuf" or isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
            array, _ = to_array(name, values, may_be_untyped=False)
            fields.append(pa.field(name, array.type))
            orders |= {name: array.dictionary} if is_ordered and len(array.dictionary) > 0 else {}
    return Shape(pa.schema(fields), None, orders=orders)


def _as_declared(rows: pa.Table, declared: Shape) -> pa.Table:
    """Dask may have guessed floats from a partition of NaN alone, which must leave the type to the others."""
    untyped = {field.name for field in rows.schema if pa.types.is_null(field.type)}
    return fitted(
        rows, replace(declared, schema=pa.schema(each for each in declared.schema if each.name not in untyped))
    )


def write_dask(
    address: Address, symbol: str, frame: dd.DataFrame, index: str | None, options: dict[str, object]
) -> object:
    """A task that runs twice stages its rows twice, but only the id that Dask hands back is finalized."""
    job = uuid.uuid4().hex
    stored = ask_shape(address, symbol)() if options["mode"] == "append" else None
    # Numbers that start again in each partition, or that only count the rows, are no index.
    meta = frame._meta
    is_counted = has_row_numbers(meta) and (not frame.known_divisions or isinstance(meta.index, pd.RangeIndex))
    declared = _declared(meta if isinstance(meta, pd.DataFrame) else meta.to_frame())

    def stage(partition: pd.DataFrame) -> str:
        rows = converted(partition.reset_index(drop=True) if is_counted else partition, index, stored, is_whole=False)
        table = rows.rows if stored else _as_declared(rows.rows, declared)
        staging = {"sort": options["sort"], "job": job, **({"index": rows.index} if rows.index else {})}
        return str(cast(dict[str, object], call(address, "stage", [symbol, table], staging, changes=True))["id"])

    try:
        ids = dask.compute(*map(dask.delayed(stage, pure=False), frame.to_delayed()))
        return call(address, "finalize", [symbol], {**options, "ids": ids}, changes=True)
    finally:
        try:
            call(address, "deleteStaged", [symbol], {"job": job}, changes=True)
        except FirnError as error:
            warn(f"Chunks of the job {job} may still be staged: {error}")

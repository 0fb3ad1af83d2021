"""Arrow tables as frames."""

from collections.abc import Collection, Hashable
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa

from .categories import restored
from .notes import MASKED, axis_of, levels_of, notes_of

#: pandas warns of a frame whose columns lie in more arrays than this.
MAX_BLOCKS = 100
SAMPLE_ROWS = 10_000
#: The engine marks a column of text or bytes that it has sent as a dictionary.
CODED = b"firn.coded"
#: pandas 3 has a type of its own for text.
TEXT_IS_OBJECTS = pd.Series([""]).dtype == object


def to_frame(table: pa.Table, index: str | None) -> pd.DataFrame:
    """`index` is the symbol's."""
    notes = notes_of(table.schema)
    columns = {
        field.name: _column_of(field, column, notes[field.name].dtype)
        for field, column in zip(table.schema, table.columns, strict=True)
    }
    levels = [to_index(columns.pop(name), notes[name].label) for name in levels_of(notes, index)]
    frame = assembled(list(columns.values()), levels, len(table))
    # A level that has become a column keeps the name that it is stored under.
    labels = [notes[name].label if notes[name].level is None else name for name in columns]
    frame.columns = _labelled(labels, axis_of(table.schema))
    frame.attrs = (table.schema.pandas_metadata or {}).get("attributes") or {}
    return frame


def _column_of(field: pa.Field, column: pa.ChunkedArray, dtype: str | None) -> pd.Series:
    if CODED in (field.metadata or {}):
        if dtype in (None, "object"):
            return pd.Series(_decoded(column), dtype=object, copy=False)
        column = column.cast(field.type.value_type)
    return to_series(restored(field, column), dtype, column.null_count > 0)


def _decoded(column: pa.ChunkedArray) -> Collection[object]:
    """Each entry of a dictionary becomes one object."""
    objects, start, dictionary = np.empty(len(column), object), 0, None
    for chunk in column.chunks:
        if dictionary is None or not chunk.dictionary.equals(dictionary):
            dictionary = chunk.dictionary
            entries = np.append(dictionary.to_numpy(zero_copy_only=False), np.array([None]))
        codes = chunk.indices.fill_null(len(dictionary)).to_numpy()
        entries.take(codes, out=objects[start : start + len(chunk)], mode="clip")
        start += len(chunk)
    return objects


def assembled(columns: list[pd.Series], levels: list[pd.Index], rows: int) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(rows), copy=len(columns) > MAX_BLOCKS)
    if levels:
        frame.index = levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
    return frame


def to_index(values: pd.Series, label: Hashable) -> pd.Index:
    return pd.Index(values, values.dtype, copy=False, tupleize_cols=False).set_names([label])


def _labelled(labels: list[Hashable], axis: list[Hashable]) -> pd.Index:
    if len(axis) == 1:
        return _flat(labels).set_names(axis)
    # As pandas does when a column with a plain name joins columns of several levels.
    whole = [each if isinstance(each, tuple) else (each,) for each in labels]
    depth = max(map(len, [axis, *whole]))
    names = [*axis, *[None] * (depth - len(axis))]
    levels = [_flat([each[at] if at < len(each) else "" for each in whole]) for at in range(depth)]
    return pd.MultiIndex.from_arrays(levels, names=names)


def _flat(labels: list[Hashable]) -> pd.Index:
    """Left to itself, pandas would round integers that are among floats, and change the unit of times."""
    if len(set(map(type, labels))) > 1:
        return pd.Index(labels, object, tupleize_cols=False)
    first = labels[0] if labels else None
    if isinstance(first, pd.Timestamp | pd.Timedelta):
        kinds = {(type(each), getattr(each, "unit", None), str(getattr(each, "tz", None))) for each in labels}
        if len(kinds) > 1:
            return pd.Index(labels, object)
        times = pd.Index(np.array([each.asm8 for each in cast(list[pd.Timestamp], labels)]))
        return times.tz_localize("UTC").tz_convert(first.tz) if getattr(first, "tz", None) else times
    return pd.Index(labels, tupleize_cols=False)


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def to_series(column: pa.ChunkedArray, dtype: str | None, is_nullable: bool) -> pd.Series:
    """Integers and booleans that may be null get pandas' own types for that, since a float would round large ones."""
    kind = column.type
    if dtype == "arrow":
        return pd.Series(pd.arrays.ArrowExtensionArray(column), copy=False)
    if pa.types.is_null(kind):
        return pd.Series(np.full(len(column), None), dtype=dtype if dtype in NULL_DTYPES else object)
    if pa.types.is_dictionary(kind):
        return _categorical(column, dtype)
    if is_text(kind) and dtype in ("string[python]", "string[pyarrow]"):
        return pd.Series(pd.api.types.pandas_dtype(dtype).__from_arrow__(column.cast(pa.large_string())), copy=False)
    if dtype == "object" or (is_text(kind) and TEXT_IS_OBJECTS):
        return pd.Series(_objects(column), dtype=object, copy=False)
    if str(kind) in MASKED and (dtype == "masked" or (is_nullable and not pa.types.is_floating(kind))):
        return pd.Series(pd.api.types.pandas_dtype(MASKED[str(kind)]).__from_arrow__(column), copy=False)
    if is_nullable and getattr(kind, "extension_name", "") == "pandas.interval" and pa.types.is_integer(kind.subtype):
        # pandas' intervals of integers cannot be missing.
        ends = column.combine_chunks().storage.flatten()
        left, right = (end.to_numpy(zero_copy_only=False).astype(float) for end in ends)
        return pd.Series(pd.arrays.IntervalArray.from_arrays(left, right, kind.closed))
    # pandas can select by a date only if it is a time.
    series = column.to_pandas(date_as_object=False, integer_object_nulls=True).rename(None)
    if pa.types.is_timestamp(kind) and kind.tz:
        # pyarrow would choose another class of zone than pandas does.
        series = series.dt.tz_convert(kind.tz)
    # One chunk may be converted to a view, which could not be written to.
    return series.copy() if column.num_chunks <= 1 else series


NULL_DTYPES = {"float64", *(f"datetime64[{unit}]" for unit in ("s", "ms", "us", "ns"))}


def _categorical(column: pa.ChunkedArray, dtype: str | None) -> pd.Series:
    whole = column.combine_chunks()
    if whole.dictionary.null_count or len(whole.dictionary.unique()) < len(whole.dictionary):
        whole = whole.dictionary_decode().dictionary_encode()
    inner = "arrow" if dtype == "arrow categories" else dtype
    categories = to_index(to_series(pa.chunked_array([whole.dictionary]), inner, False), None)
    codes = whole.indices.cast(pa.int64()).fill_null(-1).to_numpy()
    kind = pd.CategoricalDtype(categories, column.type.ordered)
    return pd.Series(pd.Categorical.from_codes(codes.copy(), dtype=kind, validate=False), copy=False)


def _objects(column: pa.ChunkedArray) -> Collection[object]:
    if is_text(column.type):
        return _texts(column.cast(pa.large_string()) if column.type == pa.string_view() else column)
    # Lists of plain values become NumPy's arrays, as they do in pyarrow.
    if column.type.num_fields and not _holds_times(column.type):
        lists: Collection[object] = column.to_pandas(integer_object_nulls=True).to_numpy(copy=True)
        return lists
    return np.fromiter(column.to_pylist(), object, len(column))


def _texts(column: pa.ChunkedArray) -> Collection[object]:
    """Text that repeats is made into one object, which takes less time and memory."""
    sample = column[:SAMPLE_ROWS]
    if len(sample.unique()) > 0.9 * len(sample):
        return cast(Collection[object], column.to_numpy())
    return _decoded(column.dictionary_encode())


def _holds_times(kind: pa.DataType) -> bool:
    return pa.types.is_temporal(kind) or any(_holds_times(kind.field(at).type) for at in range(kind.num_fields))

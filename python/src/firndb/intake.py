"""Users' data as the Arrow table that is to be stored. What would not come back as it is gets refused."""

import json
import warnings
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

import pandas as pd
import pyarrow as pa

from .errors import FirnError, invalid
from .frames import index_columns, to_frame

Data: TypeAlias = "pd.DataFrame | pd.Series | pa.Table"
#: A column's name; False for no index; None for the frame's own, or else the symbol's.
Index: TypeAlias = str | Literal[False] | None

UNNAMED = "__index_level_0__"


@dataclass(frozen=True)
class Shape:
    """Of the table that rows are to join."""

    schema: pa.Schema
    index: str | None
    #: The categories of each ordered column.
    orders: dict[str, pa.Array]


def has_row_numbers(frame: pd.DataFrame) -> bool:
    """Whether its index may be only the numbers that pandas gave the rows, perhaps filtered or shuffled since."""
    is_numbers = pd.api.types.is_integer_dtype(frame.index) or frame.index.inferred_type == "empty"
    return bool(frame.index.names == [None] and is_numbers)


def to_table(data: Data, index: Index, stored: Shape | None = None, *, is_whole: bool = True) -> tuple[pa.Table, Index]:
    """A partition of a larger frame is not whole, and its numbers may count from 0 by chance."""
    if isinstance(data, pd.Series):
        data = data.to_frame()
    if not isinstance(data, pd.DataFrame):
        if not hasattr(data, "__arrow_c_stream__"):
            raise invalid(f"The data must be a pandas frame or an Arrow table, but it is a {type(data).__name__}.")
        return _fitting(pa.table(data), stored), index
    if not _keeps_index(data, index, stored, is_whole):
        return _fitting(_converted(data.reset_index(drop=True), preserve_index=None), stored), index
    table = _index_first(_converted(data, preserve_index=True), (stored and stored.index) or "index")
    kind = table.schema.types[0]
    is_ordered = pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_integer(kind)
    is_shuffled = is_whole and has_row_numbers(data) and not data.index.is_monotonic_increasing
    is_chosen = index is None and not stored and is_ordered and not is_shuffled
    return _fitting(table, stored), table.column_names[0] if is_chosen else index


def _keeps_index(frame: pd.DataFrame, index: Index, stored: Shape | None, is_whole: bool) -> bool:
    if not has_row_numbers(frame):
        return True
    is_default = isinstance(frame.index, pd.RangeIndex) and frame.index.equals(pd.RangeIndex(len(frame)))
    if not stored:
        return not (index or is_default or (is_whole and frame.index.equals(pd.RangeIndex(len(frame)))))
    is_needed = "index" in stored.schema.names and "index" not in frame.columns
    if is_needed and is_default and len(frame) > 0:
        raise _misfit(
            "The symbol has stored a frame's index as its column 'index', but this frame has only pandas' default one. "
            "Give it an index, or write the symbol again after reset_index(drop=True)."
        )
    return is_needed


def _converted(frame: pd.DataFrame, preserve_index: bool | None) -> pa.Table:
    try:
        table = pa.Table.from_pandas(frame, preserve_index=preserve_index)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise _misfit(f"Arrow cannot hold the frame: {'; '.join(map(str, error.args))}") from None
    if table.num_columns == 0 and len(frame) > 0:
        raise _misfit("The frame has rows, but neither a column nor an index to hold them.")
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels if preserve_index else 0)]
    for field, values in zip(table.schema, [*(each for _, each in frame.items()), *levels], strict=True):
        inner = values.dtype.categories.dtype if isinstance(values.dtype, pd.CategoricalDtype) else None
        if isinstance(inner, pd.IntervalDtype | pd.PeriodDtype | pd.DatetimeTZDtype):
            advice = f"Make them text with .cat.rename_categories(str), or use .astype({str(inner)!r})."
            raise _misfit(f"Arrow cannot give back the categories of {field.name!r}, which are {inner}. {advice}")
        if pa.types.is_date(field.type) and any(isinstance(each, datetime) for each in values.dropna()):
            raise _misfit(f"{field.name!r} mixes dates and datetimes. Convert it with pd.to_datetime.")
    metadata = table.schema.pandas_metadata
    if not preserve_index:
        metadata["index_columns"] = []
    if _labels_of(table) != [(str(label), label) for label in frame.columns]:
        warnings.warn("The labels of the frame's columns are stored as text, and come back as text.", stacklevel=5)
        metadata["column_indexes"] = []
    return table.replace_schema_metadata({"pandas": json.dumps(metadata)})


def _labels_of(table: pa.Table) -> list[tuple[str, object]]:
    return [(str(label), label) for label in to_frame(table[:0], index_columns(table.schema), ()).columns]


def _index_first(table: pa.Table, free_name: str) -> pa.Table:
    """An index without a name gets one that can be typed."""
    metadata = table.schema.pandas_metadata
    if UNNAMED in metadata["index_columns"] and free_name not in table.column_names:
        table = table.rename_columns({UNNAMED: free_name})
        metadata = json.loads(json.dumps(metadata).replace(json.dumps(UNNAMED), json.dumps(free_name)))
    names = dict.fromkeys([*metadata["index_columns"], *table.column_names])
    return table.select(list(names)).replace_schema_metadata({"pandas": json.dumps(metadata)})


def _fitting(table: pa.Table, stored: Shape | None) -> pa.Table:
    """Firn compares only the types that hold the values, and not what pandas takes them to mean."""
    for field in stored.schema if stored else ():
        if not stored or field.name not in table.column_names or table[field.name].null_count == len(table):
            continue
        given, order = table[field.name], stored.orders.get(field.name)
        if given.type != field.type and isinstance(field.type, pa.BaseExtensionType):
            raise _misfit(f"{field.name!r} is stored as {_shown(field.type)}, but the data has {_shown(given.type)}.")
        if order is not None and not all(_categories(each) == order.to_pylist() for each in given.chunks):
            raise _misfit(f"{field.name!r} must have the stored categories, in their order: {order[:20].to_pylist()}.")
    return table


def _categories(array: pa.Array) -> list[object] | None:
    return list(array.dictionary.to_pylist()) if pa.types.is_dictionary(array.type) else None


def _shown(kind: pa.DataType) -> object:
    return kind.to_pandas_dtype() if getattr(kind, "extension_name", "").startswith("pandas.") else kind


def _misfit(message: str) -> FirnError:
    return FirnError("E_SCHEMA", message)

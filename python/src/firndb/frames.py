"""Between pandas and Arrow. What Arrow's types cannot say travels in the schema's metadata, as pyarrow writes it."""

import json
from collections.abc import Collection
from typing import Literal, TypeAlias

import pandas as pd
import pyarrow as pa
from pyarrow.pandas_compat import get_logical_type

from .errors import FirnError, invalid

Data: TypeAlias = "pd.DataFrame | pd.Series | pa.Table"
#: A column's name; False for no index; None for the frame's own, or else the symbol's.
Index: TypeAlias = str | Literal[False] | None

UNNAMED = "__index_level_0__"


def has_row_labels(frame: pd.DataFrame) -> bool:
    """Whether its index is only the numbers that pandas gave the rows, perhaps filtered or shuffled since."""
    return bool(
        frame.index.names == [None]
        and (pd.api.types.is_integer_dtype(frame.index) or frame.index.inferred_type == "empty")
    )


def to_table(data: Data, index: Index, stored: tuple[pa.Schema, str | None] | None = None) -> tuple[pa.Table, Index]:
    """`stored` is the schema and the index of the table that the rows are to join."""
    if isinstance(data, pd.Series):
        data = data.to_frame()
    if not isinstance(data, pd.DataFrame):
        if not hasattr(data, "__arrow_c_stream__"):
            raise invalid(f"The data must be a pandas frame or an Arrow table, but it is a {type(data).__name__}.")
        return pa.table(data), index
    is_kept = True
    if has_row_labels(data):
        is_default = data.index.equals(pd.RangeIndex(len(data)))
        is_kept = "index" in set(stored[0].names) - set(data.columns) if stored else not (index or is_default)
    try:
        table = pa.Table.from_pandas(data if is_kept else data.reset_index(drop=True), preserve_index=is_kept or None)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        raise FirnError("E_SCHEMA", f"Arrow cannot hold the frame: {'; '.join(map(str, error.args))}") from None
    if not is_kept:
        metadata = {**table.schema.pandas_metadata, "index_columns": []}
        return table.replace_schema_metadata({"pandas": json.dumps(metadata)}), index
    table = _index_first(table, (stored and stored[1]) or "index")
    kind = table.schema.types[0]
    is_ordered = pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_integer(kind)
    is_shuffled = has_row_labels(data) and not data.index.is_monotonic_increasing
    return table, table.column_names[0] if index is None and not stored and is_ordered and not is_shuffled else index


def _index_first(table: pa.Table, free_name: str) -> pa.Table:
    """An index without a name gets one that can be typed."""
    metadata = table.schema.pandas_metadata
    if UNNAMED in metadata["index_columns"] and free_name not in table.column_names:
        table = table.rename_columns({UNNAMED: free_name})
        metadata = json.loads(json.dumps(metadata).replace(json.dumps(UNNAMED), json.dumps(free_name)))
    names = dict.fromkeys([*metadata["index_columns"], *table.column_names])
    return table.select(list(names)).replace_schema_metadata({"pandas": json.dumps(metadata)})


def index_columns(schema: pa.Schema) -> list[str]:
    """Those that were the levels of a frame's index."""
    return [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if name in schema.names]


def to_frame(
    table: pa.Table, levels: list[str], nullable: Collection[str], *, has_objects: bool = True
) -> pd.DataFrame:
    """Integers and booleans in `nullable` get pandas' own types for them, since a float would round the large ones."""
    metadata = table.schema.pandas_metadata or {}
    kinds = dict(zip(table.column_names, table.schema.types, strict=True))
    # A column may have been renamed or widened since pandas described it.
    described = {
        each["field_name"]: each
        for each in metadata.get("columns", [])
        if each.get("field_name") in kinds and each["pandas_type"] == get_logical_type(kinds[each["field_name"]])
    }
    columns = []
    for at, (name, kind) in enumerate(kinds.items()):
        # pandas can select by a date only if it is a time. Dates that pandas itself has written stay as they were.
        if pa.types.is_date(kind) and not (has_objects and name in described):
            table = table.set_column(at, name, table[name].cast(pa.timestamp("ms")))
        column = described.get(name) or {"name": name, "field_name": name, "pandas_type": "", "numpy_type": "object"}
        if name in nullable and not column["numpy_type"].endswith("[pyarrow]") and str(kind) in MASKED:
            column = {**column, "numpy_type": MASKED[str(kind)]}
        columns.append({"metadata": None, **column})
    labels = metadata.get("column_indexes", []) if len(described) == len(kinds) else []
    metadata = {**metadata, "index_columns": levels, "columns": columns, "column_indexes": labels}
    return table.replace_schema_metadata({"pandas": json.dumps(metadata)}).to_pandas(
        types_mapper=None if has_objects else _without_objects
    )


MASKED = {"bool": "boolean"} | {
    f"{sign.lower()}int{bits}": f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


def _without_objects(kind: pa.DataType) -> pd.ArrowDtype | None:
    has_own_dtype = (pa.types.is_primitive(kind) and not pa.types.is_time(kind)) or pa.types.is_dictionary(kind)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return pd.StringDtype("pyarrow")
    return None if has_own_dtype and not pa.types.is_null(kind) else pd.ArrowDtype(kind)

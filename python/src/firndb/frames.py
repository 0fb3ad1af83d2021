"""Arrow tables as pandas frames. What Arrow's types cannot say is in the schema's metadata, as pyarrow writes it."""

import json
from collections.abc import Collection

import pandas as pd
import pyarrow as pa
from pyarrow.pandas_compat import get_logical_type

MASKED = {"bool": "boolean"} | {
    f"{sign.lower()}int{bits}": f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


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

    def converted(labels: object) -> pd.DataFrame:
        own = {**metadata, "index_columns": levels, "columns": columns, "column_indexes": labels}
        return table.replace_schema_metadata({"pandas": json.dumps(own)}).to_pandas(
            integer_object_nulls=True, types_mapper=None if has_objects else _without_objects
        )

    try:
        return converted(metadata.get("column_indexes", []) if len(described) == len(kinds) else [])
    except (TypeError, ValueError):
        # pyarrow cannot restore every kind of label that it writes. The columns then have their stored names.
        return converted([])


def _without_objects(kind: pa.DataType) -> pd.ArrowDtype | None:
    has_own_dtype = (pa.types.is_primitive(kind) and not pa.types.is_time(kind)) or pa.types.is_dictionary(kind)
    if isinstance(kind, pa.BaseExtensionType):
        return None
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return pd.StringDtype("pyarrow")
    return None if has_own_dtype and not pa.types.is_null(kind) else pd.ArrowDtype(kind)

"""What Arrow's types cannot say of a frame. It lies in each field's metadata, so it follows every change of columns."""

import json
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from ..client.wire import Json
from . import labels

KEY = b"firndb.pandas"
MASKED = {"bool": "boolean", "float": "Float32", "double": "Float64"} | {
    f"{sign.lower()}int{bits}": f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)
}


@dataclass(frozen=True)
class Note:
    label: Hashable
    #: Its place among the levels of the frame's index.
    level: int | None = None
    #: "masked", "arrow", "object", "string[python]" or "string[pyarrow]", which hold when a type widens. Of a
    #: categorical, it is that of the categories, with "arrow categories" for "arrow".
    #: Of a column of the null type, it may be a NumPy type.
    dtype: str | None = None


def field_of(name: str, kind: pa.DataType, note: Note) -> pa.Field:
    parts: dict[str, Json] = {"level": note.level, "dtype": note.dtype}
    parts = {key: part for key, part in parts.items() if part is not None}
    if not isinstance(note.label, str) or note.label != name:
        parts |= {"name": name, "label": labels.to_json(note.label)}
    return pa.field(name, kind, metadata={KEY: json.dumps(parts)} if parts else None)


def metadata_of(frame: pd.DataFrame, fields: Sequence[pa.Field], notes: Sequence[Note]) -> dict[str, str]:
    """With it, pyarrow's own `to_pandas` finds the index too."""
    levels = [(field, note) for field, note in zip(fields, notes, strict=True) if note.level is not None]
    plain = {"pandas_type": "", "numpy_type": "object", "metadata": None}
    described = [{"name": note.label and field.name, "field_name": field.name, **plain} for field, note in levels]
    own = {"axis": [labels.to_json(name) for name in frame.columns.names]}
    whole = {"index_columns": [field.name for field, _ in levels], "columns": described, "firndb": own}
    with suppress(TypeError, ValueError):
        whole["attributes"] = json.loads(json.dumps(frame.attrs))
    return {"pandas": json.dumps(whole)}


def notes_of(schema: pa.Schema) -> dict[str, Note]:
    metadata = schema.pandas_metadata
    notes = {name: Note(name) for name in schema.names}
    if metadata and "firndb" not in metadata:
        notes |= _notes_of_pyarrow(schema)
    for field in schema:
        if field.metadata and KEY in field.metadata:
            parts = json.loads(field.metadata[KEY])
            # A column that has been renamed has its new name for a label.
            label = labels.from_json(parts["label"]) if parts.get("name") == field.name else field.name
            notes[field.name] = Note(label, parts.get("level"), parts.get("dtype"))
    return notes


def axis_of(schema: pa.Schema) -> list[Hashable]:
    """The name of each level of the columns' labels."""
    metadata = schema.pandas_metadata or {}
    if "firndb" in metadata:
        return [labels.from_json(name) for name in metadata["firndb"]["axis"]]
    return [each.get("name") for each in metadata.get("column_indexes", [])] or [None]


def levels_of(notes: dict[str, Note], index: str | None) -> list[str]:
    """The columns that make a frame's index. The symbol's index is among them, or else takes their place."""
    levels = sorted((note.level, name) for name, note in notes.items() if note.level is not None)
    names = [name for _, name in levels]
    return names if index is None or index in names else [index]


def _notes_of_pyarrow(schema: pa.Schema) -> dict[str, Note]:
    """A frame that pyarrow has converted is described in the schema's metadata."""
    metadata, notes = schema.pandas_metadata, {}
    levels = metadata.get("index_columns", [])
    described = [each for each in metadata.get("columns", []) if each.get("field_name") in schema.names]
    for each in described:
        name, dtype = each["field_name"], str(each["numpy_type"])
        is_date = each["pandas_type"] == "date"
        kind = (
            "masked"
            if dtype in MASKED.values()
            else f"string[{pd.StringDtype().storage}]"
            if dtype == "string"
            else None
        )
        kind = "arrow" if dtype.endswith("[pyarrow]") else "object" if is_date else kind
        notes[name] = Note(each["name"], levels.index(name), kind) if name in levels else Note(name, None, kind)
    names = [name for name, note in notes.items() if note.level is None]
    labelled = {"index_columns": [], "columns": [], "column_indexes": metadata.get("column_indexes", [])}
    # pyarrow cannot restore every kind of label that it writes. The columns then keep their names.
    with suppress(TypeError, ValueError, SyntaxError):
        empty = pa.schema([(name, pa.null()) for name in names], {"pandas": json.dumps(labelled)}).empty_table()
        for name, label in zip(names, empty.to_pandas().columns, strict=True):
            notes[name] = replace(notes[name], label=label)
    return notes

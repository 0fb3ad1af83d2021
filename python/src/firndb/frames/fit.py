"""Brings new rows to a stored table's types, where their values allow it. The engine judges what is left."""

from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from ..errors import misfit
from .categories import nulls_among
from .columns import CONVERSION_ERRORS
from .notes import Note, levels_of, notes_of

#: The engine widens a column if both its stored and its new field have this in their metadata.
INFERRED = b"firn.inferred"


@dataclass(frozen=True)
class Shape:
    """Of the table that rows are to join."""

    schema: pa.Schema
    index: str | None
    is_empty: bool = False
    #: The categories of each ordered column.
    orders: dict[str, pa.Array] = field(default_factory=dict)
    has_key: bool = False

    @property
    def has_row_numbers(self) -> bool:
        """Whether its index is only the numbers that pandas had left on a frame's rows."""
        if self.index is None or not pa.types.is_integer(self.schema.field(self.index).type):
            return False
        note = self.notes[self.index]
        return note.level is not None and note.label is None

    @property
    def has_order(self) -> bool:
        return any(getattr(kind, "ordered", False) for kind in self.schema.types)

    @cached_property
    def notes(self) -> dict[str, Note]:
        return notes_of(self.schema)

    @cached_property
    def guessed_decimals(self) -> set[str]:
        """The columns of Python's decimals in a frame that pyarrow has converted, which it gives the least width."""
        columns = (self.schema.pandas_metadata or {}).get("columns", [])
        return {
            each["field_name"] for each in columns if (each["pandas_type"], each["numpy_type"]) == ("decimal", "object")
        }

    @cached_property
    def levels(self) -> list[str]:
        return levels_of(self.notes, self.index)


def inferred(own: pa.Field, which: bytes = b"true") -> pa.Field:
    return own.with_metadata({**(own.metadata or {}), INFERRED: which})


def fitted(table: pa.Table, stored: Shape) -> pa.Table:
    """A frame's types follow its values: one gap makes floats of integers."""
    known = {each.name: each for each in stored.schema}
    fields, columns = list(table.schema), table.columns
    for at, (own, given) in enumerate(zip(fields, columns, strict=True)):
        other = known.get(own.name)
        if other is None:
            continue
        order = stored.orders.get(own.name)
        if given.null_count < len(given):
            _check_meaning(other, given, order)
        elif order is not None:
            # Categories of its own would change the stored order.
            fields[at], columns[at] = own.with_type(other.type), nulls_among(order, other.type, len(given))
            continue
        if own.type != other.type and (exact := _cast_exactly(given, other.type)) is not None:
            fields[at], columns[at] = own.with_type(other.type), exact
        if _kind_of(own.type) == "number" and (pa.types.is_null(other.type) or INFERRED in (other.metadata or {})):
            fields[at] = inferred(fields[at])
        elif pa.types.is_decimal(own.type) and own.name in stored.guessed_decimals:
            fields[at] = inferred(fields[at], b"both")
    return pa.Table.from_arrays(columns, schema=pa.schema(fields, table.schema.metadata))


def _check_meaning(stored: pa.Field, given: pa.ChunkedArray, order: pa.Array | None) -> None:
    """The engine compares only the types that hold the values, and not what pandas takes them to mean."""
    kinds = (stored.type, given.type)
    is_extension = any(isinstance(kind, pa.BaseExtensionType) for kind in kinds)
    if is_extension and given.type != stored.type and not pa.types.is_null(stored.type):
        raise misfit(f"{stored.name!r} is stored as {_shown(stored.type)}, but the data has {_shown(given.type)}.")
    if order is not None and not all(_categories(each) == order.to_pylist() for each in given.chunks):
        raise misfit(f"{stored.name!r} must have the stored categories, in their order: {order[:20].to_pylist()}.")


def _kind_of(kind: pa.DataType) -> str | None:
    """Values convert only within one of these. A number is never a time."""
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return "number"
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return None if getattr(kind, "tz", None) else "clock"
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return (inner := _kind_of(kind.value_type)) and f"list of {inner}"
    return "decimal" if pa.types.is_decimal(kind) else None


def _cast_exactly(given: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray | None:
    if given.null_count == len(given):
        return None if pa.types.is_null(kind) else pa.chunked_array([pa.nulls(len(given), kind)])
    kinds = (_kind_of(given.type), _kind_of(kind))
    if None in kinds or (kinds[0] != kinds[1] and kinds != ("number", "decimal")):
        return None
    try:
        # Text keeps the digits that a float is shown with.
        via = given.cast(pa.string()) if kinds == ("number", "decimal") else given
        converted = via.cast(kind)
        return converted if via is not given or converted.cast(given.type).equals(given) else None
    except CONVERSION_ERRORS:
        return None


def _categories(array: pa.Array) -> list[object] | None:
    return list(array.dictionary.to_pylist()) if pa.types.is_dictionary(array.type) else None


def _shown(kind: pa.DataType) -> object:
    return kind.to_pandas_dtype() if getattr(kind, "extension_name", "").startswith("pandas.") else kind

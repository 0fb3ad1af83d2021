"""Another engine's conditions as Firn's filters. Each passes at least the rows that the condition does.

That engine applies its condition again, so a filter that is too wide costs only time.
"""

import math
import operator
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Literal, TypeAlias, cast

import pyarrow as pa

from .filters import Filter, col
from .frames.from_arrow import is_text

Comparison: TypeAlias = Literal["eq", "ne", "lt", "le", "gt", "ge"]

OPPOSITES: dict[Comparison, Comparison] = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
MIRRORED: dict[Comparison, Comparison] = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


def compared(field: pa.Field, how: Comparison, value: object) -> Filter | None:
    """None if the two engines may disagree."""
    if not _is_alike(field.type, value):
        return None
    column, kind = col(field.name), _value_type(field.type)
    if pa.types.is_floating(kind):
        # Firn rounds a value to a narrower column's type, so the ends are included. In Polars and in Spark, NaN is
        # greater than any number, and here it fails every comparison.
        loose = {"eq": column == value, "lt": column <= value, "le": column <= value, "ne": None}
        return loose.get(how, ~(column < value))
    return cast(Callable[[object, object], Filter], getattr(operator, how))(column, value)


def among(field: pa.Field, values: Sequence[object]) -> Filter | None:
    return col(field.name).is_in(values) if all(_is_alike(field.type, each) for each in values) else None


def nulls(field: pa.Field, *, are_wanted: bool) -> Filter:
    return col(field.name).is_null() if are_wanted else col(field.name).is_not_null()


def _value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _is_alike(column: pa.DataType, value: object) -> bool:
    """Whether the value is of the column's own kind, so that neither engine converts anything."""
    kind = _value_type(column)
    match value:
        case bool():
            return bool(pa.types.is_boolean(kind))
        case int():
            return bool(pa.types.is_integer(kind) or (pa.types.is_floating(kind) and abs(value) <= 2**24))
        case float():
            return kind in (pa.float32(), pa.float64()) and not math.isnan(value)
        case str():
            return is_text(kind) and not getattr(column, "ordered", False)
        case datetime():
            is_whole = pa.types.is_timestamp(kind) and _is_whole(value, kind.unit)
            return bool(is_whole and (kind.tz is None) == (value.tzinfo is None))
        case date():
            return bool(pa.types.is_date32(kind))
        case Decimal():
            return bool(
                pa.types.is_decimal(kind) and value.is_finite() and -int(value.as_tuple().exponent) <= kind.scale
            )
    return False


def _is_whole(value: datetime, unit: str) -> bool:
    """An engine may round a finer time to the column's unit."""
    nanoseconds: int = value.microsecond * 1000 + getattr(value, "nanosecond", 0)
    return nanoseconds % {"s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}[unit] == 0

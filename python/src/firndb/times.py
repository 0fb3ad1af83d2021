"""Users' times and other single values, as the engine takes them."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TypeAlias

import numpy as np
import pandas as pd

from .client.wire import Tagged
from .errors import invalid

Time: TypeAlias = date | str
Bound: TypeAlias = Time | int


def plain(value: object) -> object:
    """NumPy's scalars as Python's or pandas' own, and every kind of missing value as None."""
    if isinstance(value, np.datetime64):
        # A day, a month or a year includes all of it, as its text does.
        is_period = np.datetime_data(value.dtype)[0] in ("Y", "M", "D") and not np.isnat(value)
        value = str(value) if is_period else pd.Timestamp(value)
    elif isinstance(value, np.timedelta64):
        value = pd.Timedelta(value)
    elif isinstance(value, np.generic):
        value = value.item()
    return None if value is pd.NaT or value is pd.NA else value


def literal(given: object) -> object:
    """A time goes as ISO 8601 text, which keeps its nanoseconds. Without an offset, it is in its column's zone."""
    value = plain(given)
    if isinstance(value, datetime):
        moment = pd.Timestamp(value)
        return (moment.tz_convert("UTC") if moment.tz else moment).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, time) and value.tzinfo is None:
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        nanoseconds = timedelta.__floordiv__(value, timedelta(microseconds=1)) * 1000 + getattr(value, "nanoseconds", 0)
        return Tagged("span", text=str(nanoseconds))
    if isinstance(value, Decimal):
        return f"{value:f}"
    if value is None or isinstance(value, bool | int | float | str | bytes):
        return value
    raise invalid(f"A column cannot be compared with a {type(value).__name__}.")


def bound(name: str, given: object) -> object:
    """A missing time must not pass for an open end, or for the present."""
    value = literal(given)
    if value is None or isinstance(value, bool | bytes | Tagged):
        raise invalid(
            f'`{name}` is {given!r}, which is no time. Give a datetime, a date, or text such as "2024-03-01".'
        )
    return value


def parameter(given: object) -> object:
    """Of SQL. A time that milliseconds cannot hold goes as text, which DuckDB reads as its column's type."""
    value = plain(given)
    if isinstance(value, list | tuple | set | np.ndarray | pd.Series | pd.Index):
        return [parameter(item) for item in value]
    if isinstance(value, date) and (moment := pd.Timestamp(value)) == moment.as_unit("ms"):
        return Tagged("time", ms=int(moment.as_unit("ms").asm8.view("int64")))
    return value.isoformat() if isinstance(value, time) else literal(value)

"""Users' times and bounds as the integers that are stored."""

import re
from datetime import date, datetime
from numbers import Integral
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from .errors import invalid

Time: TypeAlias = date | str
Bound: TypeAlias = Time | int

NS_PER = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
ALL_KEYS = (-(2**64), 2**64)


def extent(time: Bound, zone: str | None = None) -> tuple[int, int]:
    """The first and the last nanosecond that a time can mean. Without an offset, it is in `zone`, or else in UTC."""
    given = str(time) if isinstance(time, date) and not isinstance(time, datetime) else time
    given = pd.Timestamp(given) if isinstance(given, np.datetime64) else given
    is_iso = isinstance(given, str) and re.fullmatch(r"\d{4}(-\d\d(-\d\d([T ]\d.*)?)?)?", given)
    if not is_iso and (not isinstance(given, datetime) or pd.isna(given)):
        raise invalid(f'{time!r} is no time. Give a datetime, a date, or ISO 8601 text such as "2024-03-01T09:30".')
    try:
        if isinstance(given, str) and len(given) <= len("2024-03-01"):
            period = np.datetime64(given)
            ends = (np.array([period]).view("int64") + np.arange(2)).view(period.dtype).astype("M8[s]")
            first, after = (_midnight(pd.Timestamp(end), zone) for end in ends)
            return first, after - 1
        start = pd.Timestamp(given)
        zoned = start if start.tz else start.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    except (ValueError, OverflowError) as error:
        raise invalid(f"{time!r} is no time: {error}") from None
    if zoned is pd.NaT:
        raise invalid(f"The clocks of {zone} skip {time}, or show it twice. Add an offset.")
    return _ns(zoned), _ns(zoned)


def _midnight(day: pd.Timestamp, zone: str | None) -> int:
    """pandas applies zones only to the years that nanoseconds reach. A day such as 9999-12-31 is taken in UTC."""
    return _ns(day.tz_localize(zone, ambiguous=True, nonexistent="shift_forward") if 1677 < day.year < 2262 else day)


def _ns(time: pd.Timestamp) -> int:
    return int(time.asm8.view("int64")) * NS_PER[time.unit]


def key_range(kind: pa.DataType, start: Bound | None, end: Bound | None) -> tuple[int, int]:
    """In the units of an index of that type. Both ends are included."""
    if pa.types.is_null(kind):
        return ALL_KEYS
    first = None if start is None else _extent_for(kind, start)[0]
    last = None if end is None else _extent_for(kind, end)[1]
    if first is not None and last is not None and first > last:
        raise invalid(f"The range is backwards: it starts at {start} and ends at {end}.")
    units = {pa.date32(): 86_400 * 10**9, pa.date64(): 10**6}
    unit = NS_PER[kind.unit] if pa.types.is_timestamp(kind) else units.get(kind, 1)
    return ALL_KEYS[0] if first is None else -(-first // unit), ALL_KEYS[1] if last is None else last // unit


def _extent_for(kind: pa.DataType, bound: Bound) -> tuple[int, int]:
    if not pa.types.is_integer(kind):
        return extent(bound, getattr(kind, "tz", None))
    if not isinstance(bound, int | Integral):
        raise invalid(f"The index holds integers, and {bound!r} is not one.")
    return int(bound), int(bound)


def as_text(bound: Bound) -> str:
    """As the `firn` command takes it."""
    if not isinstance(bound, datetime | np.datetime64):
        return str(bound)
    time = pd.Timestamp(bound)
    return str((time.tz_convert("UTC") if time.tz else time).isoformat())

"""The labels of a frame's columns, which may be any value, as the names of stored columns, which are text."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isfinite

import numpy as np
import pandas as pd
import pyarrow as pa

from ..client.wire import Json
from ..errors import misfit


def name_of(label: object) -> str:
    """As pyarrow names them."""
    name = str(tuple(map(name_of, label))) if isinstance(label, tuple) else str(label)
    if not name.isascii() and name.encode(errors="replace").decode() != name:
        raise misfit(f"The label {name!a} is not valid Unicode.")
    return name


def to_json(label: object) -> Json:
    """A label that could not be read back would make its whole symbol unreadable."""
    with suppress(pa.ArrowException, TypeError, ValueError, OverflowError, KeyError):
        json = _encoded(label)
        back = from_json(json)
        if back == label or name_of(back) == name_of(label):
            return json
    raise misfit(f"The label {label!a} cannot be stored. Make the labels plain text, as with .rename(columns=str).")


def _encoded(label: object) -> Json:
    """A list begins with the kind of its value. Times are counts of their unit, since 1970 in UTC."""
    match label:
        case np.datetime64() | np.timedelta64():
            return to_json(pd.Timestamp(label) if isinstance(label, np.datetime64) else pd.Timedelta(label))
        case np.number() | np.bool_() | np.str_() if not isinstance(label.item(), np.generic):
            return to_json(label.item())
        case float() if not isfinite(label):
            return ["float", str(label)]
        case None | bool() | int() | float() | str():
            return label
        case tuple():
            return ["tuple", *map(to_json, label)]
        case datetime() if label is not pd.NaT:
            moment = pd.Timestamp(label)
            return ["timestamp", str(moment.asm8.view("int64")), moment.unit, pa.timestamp("s", moment.tz).tz]
        case date() | time() | Decimal() if label is not pd.NaT:
            return [type(label).__name__.lower(), str(label)]
        case timedelta():
            span = pd.Timedelta(label)
            return ["timedelta", str(span.asm8.view("int64")), span.unit]
        case bytes():
            return ["bytes", label.hex()]
        case pd.Period():
            return ["period", label.ordinal, label.freqstr]
        case pd.Interval():
            return ["interval", to_json(label.left), to_json(label.right), label.closed]
    raise TypeError


def _timestamp(ticks: str, unit: str, zone: str | None) -> Hashable:
    moment: pd.Timestamp = pd.Timestamp(np.int64(ticks).view(f"M8[{unit}]"))
    return moment.tz_localize("UTC").tz_convert(zone) if zone else moment  # type: ignore[no-any-return]


def from_json(json: Json) -> Hashable:
    match json:
        case ["tuple", *items]:
            return tuple(map(from_json, items))
        case ["timestamp", str(ticks), str(unit), str() | None as zone]:
            return _timestamp(ticks, unit, zone)
        case [str(kind), str(text)]:
            return PARSERS[kind](text)
        case ["timedelta", str(ticks), str(unit)]:
            value: Hashable = pd.Timedelta(np.int64(ticks).view(f"m8[{unit}]"))
        case ["period", ordinal, frequency]:
            value = pd.Period(ordinal=ordinal, freq=frequency)
        case ["interval", left, right, closed]:
            value = pd.Interval(from_json(left), from_json(right), closed)
        case list() | dict():
            raise misfit(f"This release does not know the label {json!r}.")
        case _:
            value = json
    return value


PARSERS: dict[str, Callable[[str], Hashable]] = {
    "float": float,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "decimal": Decimal,
    "bytes": bytes.fromhex,
}

"""The labels of a frame's columns, which may be any value, as the names of stored columns, which are text."""

from collections.abc import Callable, Hashable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isfinite

import numpy as np
import pandas as pd

from ..client.wire import Json
from ..errors import misfit


def name_of(label: object) -> str:
    """As pyarrow names them."""
    return str(tuple(map(name_of, label))) if isinstance(label, tuple) else str(label)


def to_json(label: object) -> Json:
    """A list begins with the kind of its value."""
    match label:
        case np.number() | np.bool_() | np.str_():
            return to_json(label.item())
        case float() if not isfinite(label):
            return ["float", str(label)]
        case None | bool() | int() | float() | str():
            return label
        case tuple():
            return ["tuple", *map(to_json, label)]
        case datetime() if label is not pd.NaT:
            moment = pd.Timestamp(label)
            return ["timestamp", moment.isoformat(), moment.unit, moment.tz and str(moment.tz)]
        case date() | time() | Decimal() if label is not pd.NaT:
            return [type(label).__name__.lower(), str(label)]
        case timedelta():
            span = pd.Timedelta(label)
            return ["timedelta", span.isoformat(), span.unit]
        case bytes():
            return ["bytes", label.hex()]
        case pd.Period():
            return ["period", label.ordinal, label.freqstr]
        case pd.Interval():
            return ["interval", to_json(label.left), to_json(label.right), label.closed]
    raise misfit(f"The label {label!r} cannot be stored. Make the labels text with .rename(columns=str).")


def _timestamp(text: str, unit: str, zone: str | None) -> Hashable:
    moment: pd.Timestamp = pd.Timestamp(text).as_unit(unit)
    return moment.tz_convert(zone) if zone else moment  # type: ignore[no-any-return]


def from_json(json: Json) -> Hashable:
    match json:
        case ["tuple", *items]:
            return tuple(map(from_json, items))
        case ["timestamp", str(text), str(unit), str() | None as zone]:
            return _timestamp(text, unit, zone)
        case [str(kind), str(text)]:
            return PARSERS[kind](text)
        case ["timedelta", text, unit]:
            value: Hashable = pd.Timedelta(text).as_unit(unit)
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

"""Keyword arguments as the engine's options. The engine checks their values."""

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from difflib import get_close_matches
from typing import cast

import numpy as np
import pandas as pd

from . import options
from .client.targets import path_here
from .client.wire import MAX_EXACT_INTEGER, Json
from .errors import invalid
from .frames.labels import name_of
from .results import Progress, Rules, WatchEvent, built, camel_case
from .times import bound, literal, parameter, plain

RANGE_ENDS = {"start": "from", "end": "to", "before": "before"}


def check_names(given: Mapping[str, object], kind: type) -> None:
    """A misspelt option is an error: ignoring `asof` would answer another question than was asked."""
    for name in given.keys() - kind.__annotations__.keys():
        nearest = get_close_matches(str(name), kind.__annotations__, 1)
        advice = f"Did you mean {nearest[0]!r}?" if nearest else f"The call takes {', '.join(kind.__annotations__)}."
        raise invalid(f"There is no option {name!r}. {advice}")


def sent(given: Mapping[str, object], kind: type) -> dict[str, object]:
    """`kind` is the call's class in `options`."""
    if not isinstance(given, Mapping):
        raise invalid(f"Expected a dict of options, but got a {type(given).__name__}.")
    check_names(given, kind)
    rest = {name: value for name, value in given.items() if value is not None or name == "metadata"}
    result: dict[str, object] = {}
    if "as_of" in kind.__annotations__:
        result["asOf"] = moment_among({name: rest.pop(name, None) for name in options.Which.__annotations__})
    result["range"] = {end: bound(name, rest.pop(name)) for name, end in RANGE_ENDS.items() if name in rest} or None
    result["onProgress"] = _reporter(rest.pop("on_progress", False))
    result = {name: value for name, value in result.items() if value is not None}
    return result | {camel_case(name): _converted(name, value) for name, value in rest.items()}


def moment_among(given: Mapping[str, object]) -> object:
    chosen = {name: value for name, value in given.items() if value is not None}
    if len(chosen) > 1:
        raise invalid(f"Give only one of {' and '.join(chosen)}.")
    return moment(chosen.get("as_of", chosen)) if chosen else None


def moment(given: object) -> object:
    if not isinstance(given, Mapping):
        return bound("as_of", given)
    if len(given) != 1 or not given.keys() <= {"known_at", "snapshot", "branch"}:
        raise invalid(f'A moment is a time, {{"known_at": time}} or {{"snapshot": name}}, but one is {given!r}.')
    return {camel_case(name): _converted(name, value) for name, value in given.items()}


def _converted(name: str, value: object) -> object:
    match name:
        case "known_at" | "since" | "until":
            return bound(name, value)
        case "by" | "on" if isinstance(value, str):
            return [value]
        case "columns" | "by" | "on":
            return [name_of(label) for label in listed(name, value)]
        case "symbols" | "ids":
            return listed(name, value)
        case "index":
            return None if value is False else name_of(value)
        case "if_version":
            return None if value is False else value
        case "metadata":
            return as_json(value)
        case "cache":
            cache = sent(cast(Mapping[str, object], value), options.Cache)
            return cache | {"dir": path_here("directory", cache["dir"])} if "dir" in cache else cache
        case "time_zone":
            return str(value)
    convert = CONVERSIONS.get(name)
    return convert(value) if convert else value


def listed(name: str, value: object) -> list[object]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise invalid(f"`{name}` must be a list, such as [{value!r}].")
    return list(value)


def _window(rows: object) -> object:
    if isinstance(rows, range) and rows.step == 1 and rows.start >= 0:
        return {"start": min(rows.start, MAX_EXACT_INTEGER), "end": min(max(rows.stop, 0), MAX_EXACT_INTEGER)}
    if isinstance(rows, slice) and rows.step in (None, 1):
        return {end: at for end, at in [("start", rows.start), ("end", rows.stop)] if at is not None}
    raise invalid("`rows` takes positions such as range(0, 1000), or slice(-5, None) to count from the end.")


def _once(pair: object) -> object:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise invalid(f'`once` is a writer and a number, such as ("eod", 20240102), but it is {pair!r}.')
    return {"writer": pair[0], "sequence": pair[1]}


def _values(values: object) -> object:
    if not isinstance(values, Mapping) or not all(isinstance(each, tuple | list) and each for each in values.values()):
        raise invalid('`values` must be a dict such as {"total": ("size", "sum")}.')

    def aggregate(column: object, *rest: object) -> list[object]:
        function = [camel_case(each) if isinstance(each, str) else each for each in rest[:1]]
        return [name_of(column), *function, *rest[1:]]

    return {name: aggregate(*each) for name, each in values.items()}


def _after(after: object) -> object:
    if isinstance(after, WatchEvent):
        place = {"symbol": after.symbol, "sequence": after.sequence, "committedAt": literal(after.committed_at)}
        return place if after.part is None else place | {"part": after.part}
    return {symbol: _after(each) for symbol, each in after.items()} if isinstance(after, Mapping) else after


def _params(params: object) -> object:
    if isinstance(params, Mapping):
        return {name: parameter(value) for name, value in params.items()}
    return [parameter(value) for value in listed("params", params)]


def _tables(tables: object) -> object:
    if not isinstance(tables, Mapping):
        raise invalid('`tables` must be a dict such as {"px": {"prefix": "px/"}}.')
    return {name: sent(table, options.SqlTable) for name, table in tables.items()}


def rules_of(rules: object) -> dict[str, object]:
    if not isinstance(rules, Mapping):
        raise invalid('`rules` must be a dict such as {"key": ["ticker"], "checks": {"positive": "price > 0"}}.')
    check_names(rules, Rules)
    given = {name: value for name, value in rules.items() if value is not None}
    return {camel_case(name): value if name == "checks" else _converted("on", value) for name, value in given.items()}


CONVERSIONS: dict[str, Callable[[object], object]] = {
    "rows": _window,
    "once": _once,
    "rules": rules_of,
    "values": _values,
    "after": _after,
    "params": _params,
    "tables": _tables,
}


def as_json(metadata: object) -> Json:
    """NumPy's values become numbers and lists, and times and decimals become text."""

    def simpler(given: object) -> object:
        value = plain(given)
        if isinstance(value, np.ndarray | pd.Series | pd.Index):
            return list(value)
        if isinstance(value, date | time | timedelta):
            return (pd.Timedelta(value) if isinstance(value, timedelta) else value).isoformat()
        if isinstance(value, Decimal | pd.Period):
            return str(value)
        if value is None or isinstance(value, bool | int | float | str):
            return value
        raise TypeError(f"it holds a {type(value).__name__}")

    def exact(digits: str) -> int:
        if abs(int(digits)) > MAX_EXACT_INTEGER:
            raise ValueError(f"the number {digits} would be rounded. Give it as text")
        return int(digits)

    def distinct(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("two keys of a dict are the same as text")
        return dict(pairs)

    def with_simple_keys(value: object) -> object:
        if isinstance(value, Mapping):
            keyed = {simpler(key): with_simple_keys(item) for key, item in value.items()}
            if len(keyed) < len(value):
                raise ValueError("two keys of a dict are the same as text")
            return keyed
        return [with_simple_keys(item) for item in value] if isinstance(value, list | tuple) else value

    try:
        text = json.dumps(with_simple_keys(metadata), allow_nan=False, default=simpler)
        return cast(Json, json.loads(text, parse_int=exact, object_pairs_hook=distinct))
    except (TypeError, ValueError, RecursionError) as error:
        raise invalid(f"The metadata must be JSON: {error}.") from None


def _reporter(given: object) -> Callable[[object], object] | None:
    if given is False:
        return None
    report = _show if given is True else given
    if not callable(report):
        raise invalid(f"`on_progress` must be a function or True, but it is {given!r}.")
    return lambda progress: report(built(Progress, progress))


def _show(progress: Progress) -> None:
    print(f"\r{progress!s:<70}", end="", file=sys.stderr, flush=True)

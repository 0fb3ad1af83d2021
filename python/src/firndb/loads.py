"""The calls that take rows, as the engine's requests. A frame is converted with an eye on the table that it joins."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias, cast

import pandas as pd
import pyarrow as pa

from . import options
from .arguments import check_names, sent
from .client.request import Request, Target, call
from .errors import FirnError, invalid, misfit
from .frames.categories import noted_categories
from .frames.fit import Shape
from .frames.to_arrow import Converted, Data, IndexName, converted, is_default, numbers_of, streamed

Verb: TypeAlias = Literal["write", "append", "update", "upsert", "stage"]
#: Data by its symbol, or requests, each a dict with `symbol`, `data` and options of its own.
Batch: TypeAlias = "Mapping[str, Data] | Iterable[Mapping[str, object]]"

OPTIONS = {
    "write": options.Write,
    "append": options.Write,
    "update": options.Update,
    "upsert": options.Upsert,
    "stage": options.Stage,
}
#: The call itself reports these better.
NO_TABLE = ("E_NO_SUCH_SYMBOL", "E_NO_SUCH_LIBRARY", "E_INVALID_ARGUMENT")


@dataclass(frozen=True)
class Load:
    symbol: str
    data: object
    options: dict[str, object]


def needs_shape(verb: Verb, data: object, given: Mapping[str, object]) -> bool:
    return verb not in ("write", "stage") and given.get("schema") is None and not isinstance(data, pa.RecordBatchReader)


def ask_shape(on: Target, symbol: str) -> Callable[[], Shape | None]:
    """The request leaves at once, so that those of a batch overlap."""
    request = Request(on, "describe", [symbol])

    def answer() -> Shape | None:
        try:
            found = cast(dict[str, object], request.result())
        except FirnError as error:
            if error.code not in NO_TABLE:
                raise
            return None
        schema: pa.Schema = found["schema"]
        orders = orders_of(on, symbol, schema, {})
        has_key = "key" in cast(dict[str, object], found["rules"] or {})
        return Shape(schema, cast(str | None, found["index"]), not found["rows"], orders, has_key)

    return answer


def orders_of(on: Target, symbol: str, schema: pa.Schema, which: Mapping[str, object]) -> dict[str, pa.Array]:
    """The categories of each ordered column, as the last row has them, or else as they were noted."""
    names = [field.name for field in schema if getattr(field.type, "ordered", False)]
    if not names:
        return {}
    last = cast(dict[str, pa.Table], call(on, "tail", [symbol, 1], {**which, "columns": names}))["table"]
    found = {name: last[name].chunk(0).dictionary for name in names if len(last) > 0}
    orders = {name: found.get(name) or noted_categories(schema.field(name)) for name in names}
    return {name: categories for name, categories in orders.items() if categories}


def load_of(
    verb: Verb, symbol: str, data: Data, given: Mapping[str, object], stored: Shape | None, *, may_stream: bool = False
) -> Load:
    wanted = sent(given, OPTIONS[verb])
    asked = cast(IndexName, False if given.get("index") is False else wanted.get("index"))
    rows = (streamed if may_stream and verb != "upsert" else converted)(data, asked, stored)
    # Only a write can take the index away.
    if rows.index or (rows.index is False and (not stored or stored.index is None)):
        wanted["index"] = rows.index or None
    else:
        wanted.pop("index", None)
    key = cast(dict[str, object], wanted.get("rules", {})).get("key")
    if key and rows.is_numbered and rows.index:
        raise key_beside_row_numbers()
    if stored and rows.is_numbered:
        wanted |= _for_row_numbers(verb, cast(pd.DataFrame, data), stored, bool(wanted.get("on")))
    if verb in ("append", "update") and isinstance(rows.rows, list):
        wanted["skipsEmpty"] = True
    goes_by_key = "on" not in wanted and (key is not None or (stored is not None and stored.has_key))
    if verb == "upsert" and not goes_by_key and (on := _key_of(rows, stored, cast(list[str], wanted.get("on", [])))):
        wanted["on"] = on
    return Load(symbol, rows.rows, wanted)


def key_beside_row_numbers() -> FirnError:
    return misfit(
        "The index is a frame's row numbers, which would be part of the key, and let any value repeat. Write the "
        "symbol after reset_index(drop=True), with index=False, or name the index if it identifies rows."
    )


def _for_row_numbers(verb: Verb, frame: pd.DataFrame, stored: Shape, has_key: bool) -> dict[str, object]:
    """The numbers of filtered frames start again in each. They can be appended, but are no key."""
    name = cast(str, numbers_of(stored))
    is_numbered = pa.types.is_integer(stored.schema.field(name).type) and stored.notes[name].label is None
    if verb == "append" and is_numbered:
        return {"mayDropIndex": True} if stored.index == name else {}
    if is_default(frame.index):
        raise misfit(
            f"The symbol has stored a frame's index as its column {name!r}, but this frame has only pandas' default "
            "one. Give it an index, or write the symbol again after reset_index(drop=True)."
        )
    if has_key and is_numbered and stored.index == name:
        raise misfit(
            "The symbol's index is a frame's row numbers, so they would be part of the key beside `on`. Write the "
            "symbol again after reset_index(drop=True), with index=False, or name the index if it identifies rows."
        )
    return {}


def _key_of(rows: Converted, stored: Shape | None, on: list[str]) -> list[str]:
    """Every level of the index identifies a row. Mere row numbers do so only if nothing else does."""
    index = rows.index or (stored.index if stored else None)
    levels = stored.levels if stored else []
    if not levels or not any(stored and stored.notes[name].level is not None for name in levels):
        levels = [*levels, *rows.levels]
    if on and (rows.is_numbered or (stored and levels == [numbers_of(stored)] and not rows.levels)):
        levels = []
    return [name for name in dict.fromkeys([*levels, *on]) if name != index] or on


def loads_of(
    verb: Verb, batch: Batch, shared: Mapping[str, object], shaped_by: Callable[[str], Target]
) -> list[Load | FirnError]:
    """A request's own options come before the shared ones. One that will not do has its failure in its place."""
    check_names(shared, OPTIONS[verb])
    requests = [{**shared, **request} for request in _requests_in(batch)]
    wanted = dict.fromkeys(str(each["symbol"]) for each in requests if needs_shape(verb, each["data"], each))
    answers = {symbol: ask_shape(shaped_by(symbol), symbol) for symbol in wanted}
    shapes: dict[str, Shape | None] = {}
    loads: list[Load | FirnError] = []
    for request in requests:
        symbol, data = cast(str, request.pop("symbol")), request.pop("data")
        try:
            if str(symbol) in answers and str(symbol) not in shapes:
                shapes[str(symbol)] = answers[str(symbol)]()
            loads.append(load_of(verb, symbol, data, request, shapes.get(str(symbol))))
        except FirnError as error:
            loads.append(FirnError(error.code, f"Cannot {verb} {symbol!r}: {error.message}"))
    return loads


def _requests_in(batch: Batch) -> list[Mapping[str, object]]:
    if isinstance(batch, Mapping):
        return [{"symbol": symbol, "data": data} for symbol, data in batch.items()]
    requests = list(batch) if isinstance(batch, Iterable) else [batch]
    if not all(isinstance(each, Mapping) and {"symbol", "data"} <= each.keys() for each in requests):
        raise invalid('A batch is a dict such as {"AAPL": frame}, or a list of dicts that have "symbol" and "data".')
    return requests
